/* version VERSION succeeds if the header's macros spell that version. */
#include <stdio.h>
#include <string.h>
#include <tgblas/core.h>

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    char ours[40];
    snprintf(ours, sizeof ours, "%d.%d.%d", TGBLAS_VERSION_MAJOR, TGBLAS_VERSION_MINOR,
             TGBLAS_VERSION_PATCH);
    printf("core.h says %s, and meson.build %s\n", ours, argv[1]);
    return strcmp(ours, argv[1]) != 0;
}

/* products GROUP checks and times large matrix products, and prints a line of JSON for each. */
#include "product.h"

static int32_t tensor(void) {
    void *host = host_memory(bytes_of(AS_DOUBLE, SIZE));
    int32_t wrong = linear(host); /* first: its rivals do not start on a hot GPU either */
    for (format type = AS_BF16; type <= AS_HALF; type++) wrong += narrow_gemm(type, host);
    for (distribution each = NORMAL; each <= UNIFORM; each++) wrong += float_gemm(each, host);
    free(host);
    return wrong;
}

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "tensor")) return tensor() != 0;
    if (argc == 2 && !strcmp(argv[1], "xt")) return xt_gemm() != 0;
    fputs("usage: products GROUP, which is tensor or xt\n", stderr);
    return 2;
}

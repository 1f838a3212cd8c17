/* Passes contexts between a part for the host back end and another part. */
#include <stdbool.h>
#include <stdlib.h>

void *host_create(void), *other_create(void);
bool host_is_on_host(void), other_is_on_host(void), host_refuses(void *), other_refuses(void *);
int host_destroy(void *), other_destroy(void *);

int main(void) {
    void *host = host_create(), *other = other_create(), *from_version_0_2 = calloc(1, 1272);
    const bool each_works = host_is_on_host() && other_is_on_host() == OTHER_IS_ON_HOST;
    const bool refused =
        other_refuses(host) && host_refuses(other) && host_refuses(from_version_0_2);
    const bool owners_hear_of_it = host_destroy(host) != 0 && other_destroy(other) != 0;
    free(from_version_0_2);
    return each_works && refused && owners_hear_of_it ? EXIT_SUCCESS : EXIT_FAILURE;
}

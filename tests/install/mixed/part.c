/* One part of a program, which mixed.sh builds for several back ends and versions. PART is the
 * prefix of its functions' names. */
#include <string.h>
#include <tgblas.h>

#define PASTED(a, b) a##b
#define NAMED(part, name) PASTED(part, name)

void *NAMED(PART, _create)(void) { return blas_create(NULL); }

/* The back end in the library's own words: only the host has just one device. */
bool NAMED(PART, _is_on_host)(void) {
    blas_ctx *ctx = blas_create_on(-1, NULL);
    const bool is_on_host = strstr(blas_message(ctx), "the host back end") != NULL;
    blas_destroy(ctx);
    return is_on_host;
}

/* Whether every kind of call refuses the context, and says why. */
bool NAMED(PART, _refuses)(void *given) {
    blas_ctx *ctx = given;
    blas_array(float) x = {0};
    const cublasStatus_t statuses[] = {blas_resize(ctx, &x, 2),  blas_scal(ctx, 0, 2, x.data, 1),
                                       blas_vec_scal(ctx, 2, x), blas_eval(ctx, "x = 1", x),
                                       blas_replay(ctx, NULL),   blas_check(ctx),
                                       blas_destroy(ctx)};
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        if (statuses[i] != CUBLAS_STATUS_INVALID_VALUE) return false;
    return !blas_cublas(ctx) && strstr(blas_message(ctx), "different back ends or versions");
}

int NAMED(PART, _destroy)(void *ctx) { return (int)blas_destroy(ctx); }

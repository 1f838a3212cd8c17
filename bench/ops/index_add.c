/* blas_mat_index_add of row-major floats. In a figure's name, A is count x n and B is k x n. */
#include <float.h>
#include <math.h>

#include "../common/groups.h"
#include "../common/timing.h"

#ifdef TGBLAS_HOST
enum { SHRINK = 64 }; /* the host gets this many times fewer rows of A */
#else
enum { SHRINK = 1 };
#endif

typedef struct {
    blas_ctx *gpu;
    blas_array_float A, B;
    blas_array_int64 index;
} state;

static void run_index_add(void *user) {
    state *s = user;
    blas_mat_index_add(s->gpu, 1, s->A, s->index, s->B);
}

/* The last column of B, after one call on zeros, against a plain loop. A is positive. */
static bool is_correct(state *s) {
    const int64_t m = s->A.rows, k = s->B.rows, j = s->A.cols - 1;
    float *a = host_memory((size_t)(m + k) * sizeof *a), *b = a + m;
    int64_t *index = host_memory((size_t)m * sizeof *index);
    double *sums = memset(host_memory((size_t)k * sizeof *sums), 0, (size_t)k * sizeof *sums);
    run_index_add(s);
    blas_get(s->gpu, blas_col(s->A, j), blas_vector(a, m, 1));
    blas_get(s->gpu, blas_col(s->B, j), blas_vector(b, k, 1));
    blas_download(s->gpu, &s->index, index);
    require_success(s->gpu);
    for (int64_t i = 0; i < m; i++) sums[index[i]] += a[i];
    bool correct = true;
    for (int64_t i = 0; i < k; i++) correct &= fabs(b[i] - sums[i]) <= FLT_EPSILON * sums[i];
    free(a);
    free(index);
    free(sums);
    return correct;
}

static void measure(int64_t m, int64_t n, int64_t k) {
    result r = {"index-add", "S", "row-major", .n = n, .k = k, .count = m};
    if (!is_selected(&r)) return;
    blas_ctx *gpu = blas_create(NULL);
    state s = {gpu, blas_new(gpu, float, BLAS_ROW_MAJOR, m, n),
               blas_new(gpu, float, BLAS_ROW_MAJOR, k, n),
               blas_new(gpu, int64_t, BLAS_ROW_MAJOR, m, 1)};
    blas_eval(gpu, "A = uniform(1); index = div(uniform(2) * k, 1)", s.A, s.index, k);
    r.correct = is_correct(&s);
    r.seconds = time_median((timed_call){run_index_add, &s},
                            (schedule){.rounds = 5, .sample_seconds = 3e-3});

    /* At most m rows of B are read and written. */
    const int64_t bytes = 4 * m * n + 8 * m + 8 * min64(m, k) * n, copied = 512 * MIB / SHRINK;
    const blas_array_uint8 both = blas_new(gpu, uint8_t, BLAS_COL_MAJOR, 2 * copied);
    require_success(gpu);
    r.roofline_seconds =
        (double)bytes / copy_bandwidth((device_copy){gpu, both.data, both.data + copied, copied});
    report(&r);
    blas_destroy(gpu);
}

void bench_index_add(void) {
    measure((1 << 20) / SHRINK, 128, 1024);  /* the sums of k-means */
    measure((1 << 16) / SHRINK, 768, 50257); /* the gradient of an embedding */
    measure((1 << 26) / SHRINK, 1, 256);     /* a histogram */
    measure(3000000 / SHRINK, 3, 100000);
    measure(1000, 37, 10);
}

/* The deepest formulas need little of a thread's stack. */
#include <pthread.h>

#include "literals.h"

/* The CUDA libraries' thread-local storage takes 110 KB of a thread's stack. */
#ifdef TGBLAS_HOST
enum { STACK = 128 << 10 };
#else
enum { STACK = 256 << 10 };
#endif

typedef struct {
    char text[4097];
    blas_view(float) x;
    cublasStatus_t status;
} job;

static void *evaluate_job(void *user) {
    job *const j = user;
    j->status = blas_eval(gpu, j->text, j->x);
    return NULL;
}

static void expect_one(const char *before, const char *after, int32_t depth) {
    describe_case("%s", before);
    job j = {"x = ", given(float, 1, 1, 1), CUBLAS_STATUS_INTERNAL_ERROR};
    char *end = j.text + strlen(j.text);
    for (int32_t k = 0; k < depth; k++) end += sprintf(end, "%s", before);
    *end++ = 'x';
    for (int32_t k = 0; k < depth; k++) end += sprintf(end, "%s", after);

    pthread_attr_t attributes;
    pthread_t thread;
    assert_false(pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, STACK));
    assert_false(pthread_create(&thread, &attributes, evaluate_job, &j) ||
                 pthread_join(thread, NULL));
    (void)pthread_attr_destroy(&attributes);
    expect_success(j.status);
    expect_values(j.x, 1);
}

TEST(the_deepest_formulas_run_on_a_small_stack) {
    expect_one("pow(", ", x)", 64);
#ifdef TGBLAS_HOST /* the parser is the same on a GPU, where each compiles a kernel */
    expect_one("0 || 1 && 1 == 1 < 1 + 1 * abs(", ")", 64);
    expect_one("x ? ", " : 0.5", 64);
    expect_one("-", "", 64);
    expect_one("0 || 1 && 1 == 1 < 1 + 1 * abs(pow(complex(1, 0) / complex(1, 0), ", "))", 30);
    expect_one("", " * x", 1000);
#endif
}

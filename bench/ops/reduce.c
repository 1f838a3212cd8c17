/* nrm2, asum and iamax, against cuBLAS, with the result on the device or on the host. */
#include "../common/against_cublas.h"
#include "../common/groups.h"

static void *destination(job *j) { return j->p.to_host ? (void *)&j->host_result : j->data[C]; }

#define REDUCE(call, T, on_device)                                                                 \
    (void)(j->p.to_host ? call(gpu, VIEW(A), (T *)destination(j)) : call(gpu, VIEW(A), on_device))

TYPED_CALL(nrm2_tgblas, REDUCE(blas_vec_nrm2, real, REAL_VIEW(C)))
TYPED_CALL(nrm2_cublas, CUBLAS_NORM(nrm2, n, a, 1, (real *)destination(j)))

TYPED_CALL(asum_tgblas, REDUCE(blas_vec_asum, real, REAL_VIEW(C)))
TYPED_CALL(asum_cublas, CUBLAS_NORM(asum, n, a, 1, (real *)destination(j)))

TYPED_CALL(iamax_tgblas, REDUCE(blas_vec_iamax, int64_t, j->views[C].indices))
TYPED_CALL(iamax_cublas,
           CUBLAS_NAMED(iamax, Isamax, Idamax, Icamax, Izamax, n, a, 1, (int64_t *)destination(j)))

static void prepare(job *j) {
    /* The random numbers repeat, so the largest element would always be near the start. */
    double peak[2] = {0, 0};
    const int64_t size = element_bytes(j->p.type);
    store(format_of(j->p.type), peak, 0, -3);
    copy_and_wait(j->gpu, j->data[A] + j->p.n * 6 / 7 * size, peak, size);

    if (!j->p.to_host) j->handle = j->fixture->device_mode_handle;
    j->terms = min64(j->p.n, 1 << 14); /* one thread's sum; the threads' sums are added in a tree */
}

static const operation operations[] = {
    {"nrm2", {{N, ONE, IN}, [C] = {ONE, ONE, OUT | REAL}}, CALLS(nrm2), prepare},
    {"asum", {{N, ONE, IN}, [C] = {ONE, ONE, OUT | REAL}}, CALLS(asum), prepare},
    {"iamax", {{N, ONE, IN}, [C] = {ONE, ONE, OUT | INDEX}}, CALLS(iamax), prepare},
};

static const int64_t longest[] = {INT64_C(1) << 27, 0};

void bench_reduce(void) {
    for (const operation *op = operations; op < operations + COUNT_OF(operations); op++)
        for (element_type type = FLOAT; type < TYPES; type++)
            queue_problem((problem){op, type, .n = *sizes_or(longest)});
    measure_queued((schedule){.rounds = 7, .sample_seconds = 3e-3}, true);
}

void sweep_reduce(void) {
    const int64_t last = *sizes_or(longest);
    for (const operation *op = operations; op < operations + COUNT_OF(operations); op++)
        for (int32_t i = 0; i < SWEPT_TYPES; i++)
            for (int32_t to_host = 0; to_host < 2; to_host++)
                for (int64_t n = 1; n <= last; n = next_size(n, last))
                    queue_problem((problem){op, swept_type(i), n, .to_host = to_host});
    measure_queued(size_sweep_schedule(7), false);
}

void first_nrm2(void) { measure_first_call((problem){.op = &operations[0], .n = 1 << 26}); }

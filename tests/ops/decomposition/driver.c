#include "driver.h"

#include "calls.h"
#include "support/launches.h"

static const char *const call_names[] = {"blas_mat_qr", "blas_mat_eigh", "blas_mat_svd",
                                         "blas_mat_pinv"};
static const char *const type_names[] = {"s", "d", "c", "z"};

static int64_t faults; /* in the cases that are running */

void after_all_tests(void) {
    print_worst_ratios();
#ifdef KERNELS_OF
    printf("%" PRId64 " kernels were compiled\n", kernels_in(gpu));
#endif
}

void for_cases_at(source_line where, void (*action)(problem), const problem *cases, int64_t count) {
    const char *const only_type = getenv("TGBLAS_TYPE");
    bool found = false;
    faults = 0;
    for (int32_t type = TYPE_S; type <= TYPE_Z; type++) {
        if (only_type && strcmp(only_type, type_names[type]) != 0) continue;
        found = true;
        for (int64_t i = 0; i < count; i++) {
            problem p = cases[i];
            p.call = tested_call;
            p.type = (number_type)type;
            if (p.call == EIGH) p.m = p.n;
            if (p.call != EIGH) p.triangle = UNMARKED;
            if (p.call == QR) p.info_argument = DEVICE_INFO; /* QR ignores it */
            for (; p.first_kind < p.kinds; p.first_kind += p.shared ? 1 : larger(p.count, 1))
                action(p);
        }
    }
    describe_case("%s", "");
    (void)fflush(stdout);
    if (!found) fail_at(where, "TGBLAS_TYPE must be s, d, c or z");
    if (faults) fail_at(where, "%" PRId64 " faults; see the lines that start with FAULT", faults);
}

static void describe(placed_problem *placed) {
    static const char *const arrangements[] = {"by columns", "by rows", "mixed", "adjoint",
                                               "strided"},
                             *const triangles[] = {"", ", upper", ", lower"},
                             *const choices[] = {"", ", no left factor", ", no right factor",
                                                 ", values only"},
                             *const infos[] = {"", ", host info", ", NULL info"};
    const problem *const p = &placed->problem;
    (void)snprintf(placed->description, sizeof placed->description,
                   "%s in %s, %" PRId64 " of %" PRId64 "x%" PRId64 "%s, %s%s%s%s%s",
                   call_names[p->call], type_names[p->type], p->count, p->m, p->n,
                   p->shared ? " shared" : "", arrangements[p->arrangement], triangles[p->triangle],
                   choices[p->outputs], infos[p->info_argument],
                   p->call == PINV && p->default_rtol ? ", rtol 0" : "");
    describe_case("%s", placed->description);
}

placed_problem place_problem(problem p) {
    placed_problem placed = {.problem = p, .host_info = -1};
    describe(&placed);
    lay_out_operands(&placed.problem);
    expect_success(blas_upload(gpu, &placed.memory,
                               (const int *)(const void *)placed.problem.before,
                               (int64_t)(placed.problem.bytes / sizeof(int))));
    return placed;
}

cublasStatus_t call_on(blas_ctx *ctx, void *placed) {
    placed_problem *const p = placed;
    return make_call(ctx, &p->problem, (char *)p->memory.data, &p->host_info);
}

static void fetch_all(const placed_problem *placed) {
    expect_success(blas_download(gpu, &placed->memory, (int *)(void *)placed->problem.after));
}

static void free_problem(placed_problem *placed) {
    expect_success(blas_free(gpu, &placed->memory));
    release_operands(&placed->problem);
}

static void report(const placed_problem *placed, const char *what, const char *detail) {
    printf("FAULT %s: %s: %s\n", placed->description, what, detail);
    faults++;
}

static void expect_nothing_written(const placed_problem *placed) {
    const problem *const p = &placed->problem;
    fetch_all(placed);
    expect_integer(first_difference(p->before, p->after, p->bytes), -1);
}

void expect_untouched(placed_problem *placed) {
    expect_nothing_written(placed);
    free_problem(placed);
}

/* The matrix that a NULL info must report, or -1. */
static int64_t first_failure(const problem *p) {
    for (int64_t item = 0; item < p->count && p->info_argument == NULL_INFO; item++)
        if (must_fail(p, item)) return item;
    return -1;
}

static bool is_report_of(const problem *p, int64_t item, cublasStatus_t status,
                         const char *message) {
    char start[80];
    (void)snprintf(start, sizeof start, "%s: matrix %" PRId64 " ", call_names[p->call], item);
    return status == CUBLAS_STATUS_INVALID_VALUE && strstr(message, start) == message &&
           !strstr(message, "column");
}

/* A call that waits for cuSOLVER may report its own failed matrix. */
void expect_decomposed(blas_ctx *ctx, placed_problem *placed, cublasStatus_t status) {
    const problem *const p = &placed->problem;
    const int64_t failure = first_failure(p);
    const cublasStatus_t checked = blas_check(ctx);
    const bool may_report = failure >= 0 && min_size(p) > 64;
    if (status && !may_report) {
        report(placed, cublasGetStatusName(status), blas_message(ctx));
    } else {
        if (failure < 0 ? checked != CUBLAS_STATUS_SUCCESS
                        : !is_report_of(p, failure, checked, blas_message(ctx)))
            report(placed, "blas_check gave the wrong report",
                   checked ? blas_message(ctx) : "success");
        fetch_all(placed);
        if (p->info_argument == HOST_INFO && placed->host_info != (int)must_fail(p, 0))
            report(placed, "the host info is wrong", name_of_kind(kind_of(p, 0)));
        faults += check_outputs(p, placed->description);
    }
    free_problem(placed);
}

void decompose(problem p) {
    placed_problem placed = place_problem(p);
    expect_decomposed(gpu, &placed, call_on(gpu, &placed));
}

void decompose_in_every_layout(problem p) {
    for (int32_t i = 0; i < ARRANGEMENTS; i++) {
        p.arrangement = (arrangement)i;
        if (p.call == EIGH) p.triangle = (triangle)((p.triangle + 1) % TRIANGLES);
        decompose(p);
    }
}

void decompose_with_fewer_outputs(problem p) {
    static const outputs last[] = {
        [QR] = NO_RIGHT, [EIGH] = NO_LEFT, [SVD] = VALUES_ONLY, [PINV] = ALL_OUTPUTS};
    for (p.outputs = NO_LEFT; p.outputs <= last[p.call]; p.outputs++) decompose(p);
}

void decompose_with_host_and_null_info(problem p) {
    for (p.info_argument = p.count == 1 ? HOST_INFO : NULL_INFO; p.info_argument <= NULL_INFO;
         p.info_argument++)
        decompose(p);
}

/* The second replay finds its workspace as the first left it. */
static void record_and_replay(blas_ctx *ctx, problem p) {
    placed_problem placed = place_problem(p);
    blas_graph *graph = NULL;
    expect_success_on(ctx, blas_record(ctx, &graph, call_on, &placed));
    expect_nothing_written(&placed);
    expect_success_on(ctx, blas_replay(ctx, graph));
    (void)blas_check(ctx);
    expect_success(
        blas_put(gpu, placed.memory,
                 blas_vector((int *)(void *)placed.problem.before, placed.memory.rows, 1)));
    expect_decomposed(ctx, &placed, blas_replay(ctx, graph));
    expect_success_on(ctx, blas_graph_free(ctx, graph));
}

void decompose_by_graph(problem p) { record_and_replay(gpu, p); }

void decompose_by_graph_of_new_context(problem p) {
    blas_ctx *const ctx = context_with_limit(0);
    record_and_replay(ctx, p);
    blas_destroy(ctx);
}

/* An array takes up all of the context's memory but `spare` bytes. */
void decompose_under_a_rising_limit(problem p) {
    enum { LIMIT = ON_GPU ? 256 << 20 : 4 << 20 };
    blas_ctx *const ctx = context_with_limit(LIMIT);
    placed_problem placed = place_problem(p);
    blas_array(int) filler = {0};
    cublasStatus_t status = CUBLAS_STATUS_ALLOC_FAILED;
    for (int64_t spare = 0; status == CUBLAS_STATUS_ALLOC_FAILED && spare < LIMIT;
         spare = 2 * spare + 1024) {
        expect_success_on(ctx, blas_resize(ctx, &filler, (LIMIT - spare) / (int64_t)sizeof(int)));
        status = call_on(ctx, &placed);
        if (status != CUBLAS_STATUS_ALLOC_FAILED) break;
        expect_substring(blas_message(ctx), call_names[p.call]);
        expect_substring(blas_message(ctx), "memory limit");
        expect_status(blas_check(ctx), CUBLAS_STATUS_ALLOC_FAILED);
    }
    expect_decomposed(ctx, &placed, status);
    blas_destroy(ctx);
}

/* kernels ARCH THREADS: NVRTC compiles every kernel for every type and operation without a warning,
 * for a GPU of that compute capability and that many threads on a multiprocessor. It needs no GPU.
 */
/* cuSOLVER's thread-local storage would not fit the small stack that these kernels are compiled on.
 */
#undef TGBLAS_CUSOLVER

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int warnings;

/* Leaves out the option that hides warnings, and prints them. Three are expected, because one
 * source is specialised by constants: unused constants (177), loops that a constant makes
 * unreachable (128) and comparisons with a constant that is zero (186). */
static nvrtcResult compile_with_warnings(nvrtcProgram program, int count,
                                         const char *const *options) {
    const char *kept[16] = {"--diag-suppress=128,177,186"};
    int used = 1;
    for (int i = 0; i < count; i++)
        if (strcmp(options[i], "--disable-warnings") != 0) kept[used++] = options[i];
    const nvrtcResult result = nvrtcCompileProgram(program, used, kept);
    size_t bytes = 0;
    (void)nvrtcGetProgramLogSize(program, &bytes);
    char *const log = calloc(bytes + 1, 1);
    if (!result && log && !nvrtcGetProgramLog(program, log) && strstr(log, "warning")) {
        warnings++;
        printf("%s\n", log);
    }
    free(log);
    return result;
}
#define nvrtcCompileProgram compile_with_warnings

#include <tgblas/backend/cuda/jit/launcher.h>
#include <tgblas/backend/device.h>

enum { LENGTH = 1 << 20 };

#define tgblas_device_enter(device) ((void)(device), NULL)
#define tgblas_device_can_access(device, begin, end) true
#define tgblas_device_fence_new_memory(device) CUBLAS_STATUS_SUCCESS
#define tgblas_device_fence(device) CUBLAS_STATUS_SUCCESS
#define tgblas_device_zero(device, data, bytes) ((void)(data), CUBLAS_STATUS_SUCCESS)
#define tgblas_device_is_captured(device) false
#define tgblas_device_alloc(device, data, bytes, lasting, zeroed)                                  \
    (*(data) = memory, CUBLAS_STATUS_SUCCESS)
#define tgblas_device_pin(device, data, bytes) tgblas_device_alloc(device, data, bytes, true, false)

static tgblas_device gpu = {.arch = 90, .processors = 132, .max_shared_bytes = 99 << 10};
static tgblas_target target;
static _Alignas(16) char memory[16]; /* launchers test addresses, and never read through them */
static int32_t compiled, failed;

/* While this is not negative, kernels go only as far as PTX, and it counts their conversions from
 * float to double. */
static int32_t widenings = -1;

static void count_widenings(const tgblas_kernel *kernel) {
    tgblas_source source = tgblas_source_for(kernel, target);
    source.ptx = true;
    char *code = NULL, *log = NULL;
    tgblas_compile(source, &code, &log);
    failed += !code;
    for (const char *at = code; at && (at = strstr(at, "cvt.f64.f32")); at++) widenings++;
    free(code);
    free(log);
}

static cublasStatus_t only_compile(const tgblas_kernel *kernel) {
    if (widenings >= 0) return count_widenings(kernel), CUBLAS_STATUS_SUCCESS;
    char *code = NULL, *log = NULL;
    tgblas_compile(tgblas_source_for(kernel, target), &code, &log);
    if (code && memcmp(code, "\177ELF", 4) == 0) {
        compiled++;
    } else {
        failed++;
        printf("kernel %s: %s\n", kernel->name, log ? log : "out of memory");
    }
    free(code);
    free(log);
    return CUBLAS_STATUS_SUCCESS;
}
#define tgblas_launch(device, kernel, grid, arguments)                                             \
    ((void)(device), (void)(grid), (void)(arguments), only_compile(kernel))

#include <tgblas.h>

static bool keeps_the_log_of_a_failure(void) {
    const char *const fragments[] = {"const char *fine = \"a; b\"; int wrong = misspelt;"};
    const tgblas_operand operands[] = {{.type = TGBLAS_S}};
    const tgblas_kernel kernel = {"broken", TGBLAS_LIST(fragments), NULL,
                                  0,        TGBLAS_LIST(operands),  NULL};
    char *code = NULL, *log = NULL;
    tgblas_compile(tgblas_source_for(&kernel, target), &code, &log);
    const bool kept = !code && log && strstr(log, "identifier \"misspelt\" is undefined") &&
                      strstr(log, "1 error");
    if (!kept) printf("a broken kernel gave the log: %s\n", log ? log : "(none)");
    free(log);
    return kept;
}

static tgblas_operand strided(tgblas_type type, int64_t down, int64_t across, int64_t along) {
    return (tgblas_operand){.data = memory, .stride = {down, across, along}, .type = type};
}

static tgblas_operand vector(tgblas_type type, int64_t step) { return strided(type, step, 0, 0); }
static tgblas_operand by_value(tgblas_type type) { return (tgblas_operand){.type = type}; }

static void map(int32_t op, tgblas_operand to, tgblas_operand x, tgblas_operand y) {
    tgblas_operand operands[] = {to, x, y};
    const int32_t count =
        op == TGBLAS_MAP_MUL || op == TGBLAS_MAP_DIV || op == TGBLAS_MAP_COMBINE ? 3 : 2;
    const tgblas_map_desc desc = {.space = {{LENGTH, 1, 1}, operands, count}, .op = op};
    tgblas_run_map(&gpu, &desc);
}

static void compile_maps(tgblas_type type) {
    const tgblas_type real = tgblas_real_of(type);
    const tgblas_operand dense = vector(type, 1), strided = vector(type, 3), value = by_value(type);
    map(TGBLAS_MAP_COPY, dense, strided, value);
    map(TGBLAS_MAP_COPY, dense, value, value);
    map(TGBLAS_MAP_MUL, dense, dense, value);
    map(TGBLAS_MAP_DIV, strided, dense, dense);
    map(TGBLAS_MAP_ADDRESS, vector(TGBLAS_INT64, 1), strided, value);
    if (real == type) return;
    map(TGBLAS_MAP_MUL, dense, dense, vector(real, 1));
    map(TGBLAS_MAP_DIV, dense, dense, vector(real, 1));
    map(TGBLAS_MAP_COMBINE, dense, by_value(real), strided);
}

/* The operations take turns at being strided, short and many. */
static void compile_reductions(tgblas_type type) {
    const tgblas_type real = tgblas_real_of(type);
    for (int32_t op = TGBLAS_SUM; op <= TGBLAS_DOT; op++) {
        const tgblas_type result = op == TGBLAS_SUM || op == TGBLAS_DOT ? type
                                   : op < TGBLAS_IAMAX                  ? real
                                                                        : TGBLAS_INT64;
        const tgblas_reduce_desc desc = {.to = vector(result, 1),
                                         .x = vector(type, op % 2 ? 1 : 3),
                                         .y = vector(type, op % 2 ? 1 : 3),
                                         .n = op % 3 == 1 ? LENGTH : 7,
                                         .count = op % 3 == 2 ? LENGTH : 1,
                                         .op = op};
        tgblas_run_reduce(&gpu, &desc);
    }
}

static void compile_trmv(tgblas_type type, int64_t down, int64_t across) {
    const tgblas_trmv_desc desc = {.to = vector(type, 1),
                                   .a = strided(type, down, across, 0),
                                   .x = vector(type, 1),
                                   .n = down * across,
                                   .count = 1,
                                   .lower = true};
    tgblas_trmv_desc copied = desc;
    copied.x.data = memory + 8;
    tgblas_run_trmv(&gpu, down == 1 ? &desc : &copied);
    const tgblas_trmm_trsm_desc solve = {.to = desc.to, .a = desc.a, .n = 1, .count = 1};
    static char workspace[64];
    if ((down == 1) == !(type & TGBLAS_CZ)) tgblas_run_trsv(&gpu, &solve, workspace);
}

static void compile_triangle(tgblas_type type, int64_t n, bool solves) {
    const tgblas_operand matrix = strided(type, 1, n, 0);
    const tgblas_trmm_trsm_desc desc = {.to = matrix,
                                        .a = matrix,
                                        .b = matrix,
                                        .alpha = by_value(type),
                                        .n = n,
                                        .columns = 1,
                                        .count = 1,
                                        .below = type & TGBLAS_SD ? n : 1,
                                        .solves = solves,
                                        .is_fix_up = n > 32};
    tgblas_run_trmm_trsm_kernel(&gpu, &desc);
}

static void compile_row_swaps(void) {
    const tgblas_row_swaps swaps = {.b = vector(TGBLAS_Z, 1), .pivots = vector(TGBLAS_INT, 1)};
    tgblas_run_row_swaps(&gpu, &swaps);
}

static tgblas_view matrices(tgblas_type type, int64_t rows, int64_t cols, int64_t count) {
    return (tgblas_view){.data = memory,
                         .rows = rows,
                         .cols = cols,
                         .count = count,
                         .row_stride = 1,
                         .col_stride = rows,
                         .batch_stride = rows * cols,
                         .type = type};
}

static void compile_solver(const tgblas_solver_desc *desc, const tgblas_solver_method *method,
                           tgblas_solver_config config) {
    failed += tgblas_launch_solver(&gpu, desc, method, &config) != CUBLAS_STATUS_SUCCESS;
}

/* Each type takes one method: for an exact shape, for the range of sizes with the most shared
 * memory, and for info, where LU takes trsm's place. Each also takes a panel of LU, and the medium
 * kernels. */
static void compile_solvers(tgblas_type type) {
    const int32_t turn = __builtin_ctz((uint32_t)type);
    const tgblas_solver_method methods[] = {tgblas_trsm_method(), tgblas_lu_method(),
                                            tgblas_cholesky_method(), tgblas_lstsq_method()};
    const int32_t steps[] = {TGBLAS_SOLVE, TGBLAS_FACTOR_AND_SOLVE,
                             TGBLAS_FACTOR_IN_PLACE | TGBLAS_ZERO_UPPER, TGBLAS_FACTOR_AND_SOLVE};
    const tgblas_solver_method *method = &methods[turn];
    tgblas_solver_desc desc = {.a = strided(type, 1, 6, 36),
                               .b = strided(type, 1, 6, 6),
                               .info = vector(TGBLAS_INT, 1),
                               .extra = turn ? vector(TGBLAS_INT, 1) : by_value(type),
                               .m = 6,
                               .n = 6,
                               .nrhs = 1,
                               .count = 512,
                               .steps = steps[turn]};
    compile_solver(&desc, method, tgblas_fused_config(&desc));
    desc.m = desc.n = desc.nrhs = tgblas_max_tile_size(type);
    desc.count = 1;
    compile_solver(&desc, method, tgblas_fused_config(&desc));

    if (!turn) {
        method = &methods[1];
        desc.steps = TGBLAS_SOLVE_WITH_FACTORS;
        desc.extra = vector(TGBLAS_INT, 1);
    }
    static blas_ctx context;
    context.device = gpu;
    tgblas_call call = {.ctx = &context};
    tgblas_run_info_kernel(&call, &desc, method, false);
    const tgblas_view tall = matrices(type, turn % 2 ? 4096 : 257, 16, 2);
    const tgblas_lu lu = {{.A = tall, .B = tall}, (int *)memory};
    tgblas_factor_panel(&call, &lu, 0, 16, 16);

    const int32_t lu_steps[] = {TGBLAS_FACTOR_IN_PLACE, TGBLAS_FACTOR_AND_SOLVE,
                                TGBLAS_FACTOR_AND_SOLVE | TGBLAS_IDENTITY_RHS,
                                TGBLAS_FACTOR | TGBLAS_STORE_FACTORS};
    tgblas_solver_desc medium = desc;
    medium.steps = lu_steps[turn];
    tgblas_run_medium_lu(&call, &medium, turn == 3 ? TGBLAS_MEDIUM_SOLVER_MAX_ROWS : 64, 0);
    medium.steps = TGBLAS_FACTOR_IN_PLACE | (turn % 2 ? TGBLAS_ZERO_UPPER : 0);
    tgblas_run_medium_cholesky(&call, &medium, 64);
    failed += call.status != CUBLAS_STATUS_SUCCESS;
    failed += tgblas_launch_column_guard(&gpu, &desc, NULL, true) != CUBLAS_STATUS_SUCCESS;
    failed += tgblas_launch_potrf_guard(&gpu, &desc, NULL, true) != CUBLAS_STATUS_SUCCESS;
}

/* The types take turns at an exact shape and at the range of sizes with the most shared memory. */
static void compile_det_and_getrs(tgblas_type type) {
    const bool exact = type & (TGBLAS_S | TGBLAS_Z);
    const int64_t n = exact ? 6 : tgblas_max_tile_size(type);
    const tgblas_view A = {.data = memory,
                           .rows = n,
                           .cols = n,
                           .count = exact ? 512 : 1,
                           .row_stride = 1,
                           .col_stride = n,
                           .batch_stride = n * n,
                           .type = type};
    const tgblas_lu solve = {{.steps = TGBLAS_SOLVE_WITH_FACTORS, .A = A, .B = A}, NULL};
    tgblas_det_desc det = {{{.steps = TGBLAS_FACTOR, .A = A, .B = A}, NULL},
                           vector(type, 1),
                           vector(tgblas_real_of(type), 1),
                           NULL};
    det.lu.system.B.cols = 0;
    static blas_ctx context;
    context.device = gpu;
    tgblas_call call = {.ctx = &context};
    failed += !tgblas_try_fused_det(&call, &det);
    failed += !tgblas_try_fused_getrs(&call, &solve, /*transposed=*/type != TGBLAS_D);
    failed += call.status != CUBLAS_STATUS_SUCCESS;
    tgblas_run_equilibrate(&gpu, &det);
}

/* The types take turns at an exact shape, the largest storage in shared and in global memory, and
 * the sizes of the tiled QR. */
static void compile_decompositions(tgblas_type type) {
    const int32_t turn = __builtin_ctz((uint32_t)type);
    const int64_t n = (const int64_t[]){64, 3, 11, 64}[turn], count = n < 64 ? 512 : 1;
    const tgblas_view A = matrices(type, n, n, count);
    tgblas_decomposition d = tgblas_decomposition_of(&A, count);
    static blas_ctx context;
    context.device = gpu;
    tgblas_call call = {.ctx = &context, .type = type};
    d.left = d.right = A;
    tgblas_run_qr(&call, &d);
    d.values = matrices(tgblas_real_of(type), n, 1, count);
    tgblas_run_eigh(&call, &d);
    tgblas_run_svd(&call, &d);

    const int64_t fitted = (const int64_t[]){96, 33, 64, 33}[turn];
    const tgblas_system fit = {.steps = TGBLAS_FACTOR_AND_SOLVE,
                               .A = matrices(type, fitted, fitted, 512),
                               .B = matrices(type, fitted, 1 + turn % 2, 512)};
    failed += tgblas_lstsq_in_registers(&call, &fit) != (type != TGBLAS_Z);

    const tgblas_view tall = matrices(type, turn == 2 ? 64 : 256, turn == 1 ? 8 : 32, 1);
    const tgblas_tiled_qr qr = tgblas_begin_tiled_qr(&call, &tall, 1, false);
    for (int32_t factors = 0; factors < 2; factors++)
        tgblas_launch_on_tiles(&call, &qr, tgblas_tree_level_of(&qr, 0, qr.panel), factors, &tall,
                               &tall, 0);

    const char *const passes[] = {tgblas_find_largest_source(),  tgblas_choose_signs_source(),
                                  tgblas_extract_r_source(),     tgblas_syevd_guard_source(),
                                  tgblas_geqrf_guard_source(),   tgblas_singular_values_source(),
                                  tgblas_divide_columns_source()};
    const tgblas_column_pass pass = tgblas_column_pass_on(&tall, 1);
    for (int32_t i = 0; i < TGBLAS_COUNT_OF(passes); i++)
        tgblas_run_column_pass(&call, "pass", passes[i], &pass);
    failed += call.status != CUBLAS_STATUS_SUCCESS;
    context.workspace.in_use = 0;
}

/* Each kernel with its most registers and shared memory, and as it is for a small k. */
static void compile_topk(tgblas_type type) {
    const bool is_16 = type & TGBLAS_16;
    const tgblas_type index = type & (TGBLAS_S | TGBLAS_H) ? TGBLAS_INT : TGBLAS_INT64;
    tgblas_topk_desc desc = {.a = is_16 ? strided(type, 1, 1024, 0) : strided(type, 1024, 1, 0),
                             .values = strided(type, 1024, 1, 0),
                             .indices = strided(index, 1024, 1, 0),
                             .rows = 1024,
                             .n = 1024,
                             .count = 1,
                             .k = type == TGBLAS_H ? 1 : TGBLAS_TOPK_INSERTION_MAX_K};
    tgblas_run_topk_insertion(&gpu, &desc);
    for (desc.k = 10; desc.k <= (is_16 ? 10 : TGBLAS_MAX_K); desc.k *= 100)
        tgblas_launch_topk_bitonic(&gpu, &desc, &desc.indices, (tgblas_row_split){1, 1024});
}

/* The types take turns at batches and at 64-bit offsets. */
static void compile_index_add(tgblas_type type) {
    const bool fits_int32 = type & (TGBLAS_S | TGBLAS_C | TGBLAS_H);
    const tgblas_index_add_desc desc = {
        .alpha = by_value(type == TGBLAS_Z ? TGBLAS_D : tgblas_compute_type(type)),
        .a = strided(type, 8, 1, 0),
        .index = vector(fits_int32 ? TGBLAS_INT : TGBLAS_INT64, 1),
        .b = strided(type, 8, 1, 0),
        .cols = 8,
        .count = type & (TGBLAS_C | TGBLAS_D | TGBLAS_H) ? 2 : 1};
    const tgblas_operand partial_sums = strided(tgblas_type_of_partial_sums(&desc), 8, 1, 0);
    const tgblas_segmented_sum job = {0};
    if (type & TGBLAS_SD)
        tgblas_launch_radix_sort(&gpu, &desc.index, &(tgblas_radix_sort){.count = desc.count},
                                 fits_int32);
    tgblas_launch_segmented_sum(&gpu, &desc, &desc.a, tgblas_widest_pack(&desc), &job, fits_int32);
    if (type != TGBLAS_Z)
        tgblas_launch_segmented_sum(&gpu, &desc, type == TGBLAS_B ? &desc.a : &partial_sums, 1,
                                    &job, fits_int32);
}

/* No NVRTC knows this GPU, so the driver gets PTX for the newest one that it does. */
static bool serves_a_newer_gpu(void) {
    const char *const fragments[] = {
        "extern \"C\" __global__ void kernel(const Operands operands) {}"};
    const tgblas_operand operands[] = {{.type = TGBLAS_S}};
    const tgblas_kernel kernel = {"empty", TGBLAS_LIST(fragments), NULL,
                                  0,       TGBLAS_LIST(operands),  NULL};
    char *code = NULL, *log = NULL;
    tgblas_compile(tgblas_source_for(&kernel, (tgblas_target){990, 1024}), &code, &log);
    const bool served = code && strstr(code, ".entry kernel") && !strstr(code, ".target sm_8");
    if (!served) printf("no PTX for a newer GPU: %s\n", log ? log : "(no log)");
    free(code);
    free(log);
    return served;
}

/* a is tight, b is by rows, and c has gaps. */
static tgblas_gemm_desc product(tgblas_type type, int64_t m, int64_t n, int64_t k,
                                int32_t structure) {
    tgblas_gemm_desc desc = {.a = strided(type, 1, m, m * k),
                             .b = strided(type, n, 1, k * n),
                             .c = strided(type, 1, m + 1, (m + 1) * n),
                             .alpha = by_value(type),
                             .beta = strided(tgblas_real_of(type), 0, 0, 1),
                             .m = m,
                             .n = n,
                             .k = k,
                             .count = 512,
                             .below = m,
                             .splits = 1,
                             .structure = structure,
                             .is_tall_skinny = m < n};
    desc.b.data = memory + 8;
    return desc;
}

/* The largest need the most shared memory. The types take turns at the structures. */
static void compile_products(tgblas_type type) {
    const int32_t structures[] = {
        0, TGBLAS_A_UPPER | TGBLAS_A_UNIT, TGBLAS_A_LOWER | TGBLAS_A_SYMMETRIC | TGBLAS_HERMITIAN,
        TGBLAS_C_LOWER | TGBLAS_C_BOTH_TRIANGLES | TGBLAS_RANK_2K | TGBLAS_HERMITIAN};
    const int32_t own = structures[__builtin_ctz((uint32_t)type)];
    const int64_t longest = tgblas_max_tile_size(type);
    const tgblas_gemm_desc largest = product(type, longest, longest, longest, own),
                           narrow = product(type, 2, TGBLAS_SMALL_SIZE, 2, 0),
                           unsummed = product(type, 100, 100, 100, own | TGBLAS_NO_B),
                           split_k = product(type, TGBLAS_SMALL_SIZE, TGBLAS_SMALL_SIZE, LENGTH, 0),
                           band = product(type, 100, 1, 100,
                                          own & ~(TGBLAS_C_TRIANGLE | TGBLAS_C_BOTH_TRIANGLES |
                                                  TGBLAS_RANK_2K));
    tgblas_run_small_gemm(&gpu, &largest);
    tgblas_run_small_gemm(&gpu, &narrow);
    const tgblas_gemm_desc medium = product(type, 200, 200, 200, own);
    tgblas_run_medium_gemm(&gpu, &medium);
    const tgblas_gemm_desc tiny = product(type, 3, 3, 3, 0);
    tgblas_run_generic_tiled_gemm(&gpu, &tiny);
    tgblas_run_generic_gemm(&gpu, type & TGBLAS_CZ ? &largest : &unsummed);
    tgblas_run_split_k_gemm(&gpu, &split_k);
    tgblas_run_split_k_sum(&gpu, &(tgblas_split_k_sum_desc){type, memory, memory, 1024, 528});
    tgblas_run_band_gemv(&gpu, &band);
}

/* Short lines, which are flattened. */
static void compile_rotation(tgblas_type type) {
    const tgblas_operand x = strided(type, 1, 4, 0);
    tgblas_operand operands[] = {x, x, x, by_value(tgblas_real_of(type)), strided(type, 0, 1, 0)};
    const tgblas_map_desc desc = {.space = {{3, LENGTH, 1}, TGBLAS_LIST(operands)},
                                  .op = TGBLAS_MAP_ROT};
    tgblas_run_map(&gpu, &desc);
}

static void compile_conversions(tgblas_type types) {
    for (tgblas_type to = 1; to <= types; to *= 2)
        for (tgblas_type from = 1; from <= types; from *= 2)
            if (to != from && to & types && from & types)
                map(TGBLAS_MAP_COPY, vector(to, 1), vector(from, to < from ? 1 : 3), by_value(to));
}

static void compile_activations(tgblas_type type) {
    for (int32_t op = TGBLAS_MAP_RELU; op <= TGBLAS_MAP_GELU; op++)
        map(op, vector(type, 1), vector(tgblas_compute_type(type), 1), by_value(type));
}

/* Into the type itself they are long and dense; into float, short and strided. */
static void compile_16_bit_reductions(tgblas_type type, tgblas_type result) {
    const int32_t ops[] = {TGBLAS_NRM2, TGBLAS_DOT};
    const tgblas_operand x = vector(type, result == type ? 1 : 3);
    for (int32_t i = 0; i < 2; i++) {
        const tgblas_reduce_desc desc = {.to = vector(result, 1),
                                         .x = x,
                                         .y = x,
                                         .n = result == type ? LENGTH : 7,
                                         .count = 1,
                                         .op = ops[i]};
        tgblas_run_reduce(&gpu, &desc);
    }
}

static void compile_16_bits(tgblas_type type) {
    map(TGBLAS_MAP_COPY, vector(type, 1), vector(type, 1), by_value(type));
    map(TGBLAS_MAP_COPY, vector(type, 1), vector(type, 3), by_value(type));
    map(TGBLAS_MAP_COPY, vector(type, 1), by_value(type), by_value(type));
    compile_activations(type);
    compile_topk(type);
    compile_index_add(type);
    compile_16_bit_reductions(type, type);
    compile_16_bit_reductions(type, TGBLAS_S);
}

static void compile_8_bits(void) {
    for (tgblas_type type = TGBLAS_E4M3; type <= TGBLAS_E5M2; type *= 2) {
        map(TGBLAS_MAP_COPY, vector(type, 1), vector(TGBLAS_D, 1), by_value(type));
        map(TGBLAS_MAP_COPY, vector(TGBLAS_H, 1), vector(type, 3), by_value(type));
    }
    map(TGBLAS_MAP_COMBINE, vector(TGBLAS_INT, 1), by_value(TGBLAS_INT), vector(TGBLAS_INT, 1));
    const tgblas_view bytes = matrices(TGBLAS_I8, 32, 32, 1);
    tgblas_run_pack(&gpu, &(tgblas_pack_desc){bytes, bytes});
    tgblas_run_pack(&gpu, &(tgblas_pack_desc){tgblas_transposed(bytes), bytes});
}

static void compile_split(void) {
    for (int32_t variant = 0; variant < 4; variant++) {
        const tgblas_bf16_split_desc desc = {.to = strided(TGBLAS_B, 1, variant & 1 ? 1 : 1024, 0),
                                             .x = vector(TGBLAS_S, 1),
                                             .needs_fp32 = vector(TGBLAS_INT, 1),
                                             .outer = 1024,
                                             .k = 1024,
                                             .chunk = TGBLAS_BF16_SPLIT_CHUNK,
                                             .is_right = variant / 2};
        tgblas_run_bf16_split(&gpu, &desc);
    }
    const tgblas_operand s = vector(TGBLAS_S, 1);
    const tgblas_bf16_epilogue_desc desc = {
        {s, s, s, s, s, 1024, 1024, 1024, 1, 0, 0, 1, 0, false}, s, vector(TGBLAS_INT, 1)};
    tgblas_run_bf16_epilogue(&gpu, &desc);
}

/* Between them these have every source fragment, instruction and element type. */
static void *compile_formulas(void *unused) {
    static blas_ctx context;
    blas_ctx *const ctx = &context;
    const int32_t compiled_before = compiled;
    tgblas_init_header(&context.header);
    context.device = gpu;
    context.device.handle = (cublasHandle_t)memory;
    context.log = stdout;
    const uintptr_t apart = (uintptr_t)1 << 32;
    const int64_t widths[] = {5, 768, 20001};
    for (int32_t i = 0; i < 5; i++) {
        const int64_t n = widths[i % 3];
        const blas_view_float rows = blas_row_major((float *)apart, 300, n, 0),
                              gain = blas_row_major((float *)(2 * apart), 1, n, 0),
                              x = i < 3
                                      ? rows
                                      : blas_transposed(blas_row_major((float *)apart, n, 300, 0));
        const blas_view_int16 best = blas_vector((int16_t *)(3 * apart), 300, 1);
        blas_eval(ctx, "x = gain * exp(x - row_max(x)) / row_sum(x); best = row_argmin(x)", x, gain,
                  best);
    }
    const blas_view_cdouble z = blas_vector((cuDoubleComplex *)apart, LENGTH, 1);
    const blas_view_half h = blas_vector((blas_half *)(2 * apart), LENGTH, 1);
    const blas_view_bf16 b = blas_col_major((blas_bf16 *)(3 * apart), 9, 9, 10);
    const blas_view_uint8 k = blas_vector((uint8_t *)(4 * apart), LENGTH, 1);
    const int64_t n = 3;
    blas_eval(ctx,
              "z = pow(tan(z), h) + k[div(h, n) % n] + sum(k); h = erf(log10(h)) + floor(h) % 2", z,
              h, k, n);
    blas_eval(ctx, "b = row() + argmax(b) + min(col() * (b > 0))", blas_as("b", blas_lower(b)));
    const blas_view_cfloat c = blas_vector((cuComplex *)apart, LENGTH, 1);
    blas_eval(ctx, "c = pow(c, n) * pow(2, n) + div(h, 3); h = pow(h, 0.5) - mean(h)", c, h, n);
    const blas_view_float m = blas_row_major((float *)(5 * apart), 300, 300, 0);
    blas_eval(ctx, "m = uniform(n) + normal(n); c = asin(c) * cbrt(log2(exp2(atan(acos(h)))))", m,
              n, c, h);
    blas_eval(ctx,
              "z = cumsum(z) + prod(k * normal(1)) * prod(k); m = col_cumsum(m) + uniform(n);"
              "h = cumsum(k) + cumsum(h)",
              z, k, m, n, h);
    failed += context.first.status != CUBLAS_STATUS_SUCCESS || compiled == compiled_before;
    return unused;
}

/* A thread has 32 elements of each sum at a time. Where doubles are slow, it converts only the two
 * words of its total, and the rare terms in one function. */
static bool sums_floats_in_double_only_where_that_is_fast(void) {
    static blas_ctx context;
    tgblas_init_header(&context.header);
    context.device = gpu;
    context.device.handle = (cublasHandle_t)memory;
    const uintptr_t apart = (uintptr_t)1 << 32;
    const blas_view_half x = blas_row_major((blas_half *)apart, 4096, 1024, 0);
    const blas_view_float total = blas_vector((float *)(2 * apart), 1, 1);
    bool is_right = true;
    for (int32_t call = 0; call < 3; call++) {
        widenings = 0;
        if (call == 0) blas_vec_nrm2(&context, blas_flat(x), total);
        if (call == 1) blas_eval(&context, "total = sum(x)", total, x);
        if (call == 2)
            blas_eval(&context, "let d = x - row_mean(x); x = d * rsqrt(row_mean(d * d))", x);
        if (widenings > 0 && (widenings >= 32) == (target.arch == 90)) continue;
        printf("sum %d has %d conversions to double\n", call, widenings);
        is_right = false;
    }
    widenings = -1;
    return is_right;
}

/* The CUDA libraries' thread-local storage takes over half of this stack, and NVRTC needs more than
 * the rest. */
static void compile_formulas_on_a_small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    if (pthread_attr_init(&attributes) ||
        pthread_attr_setstacksize(&attributes, (size_t)192 << 10) ||
        pthread_create(&thread, &attributes, compile_formulas, NULL) || pthread_join(thread, NULL))
        failed++;
}

int main(int argc, char **argv) {
    if (argc != 3) return EXIT_FAILURE;
    target =
        (tgblas_target){(int32_t)strtol(argv[1], NULL, 10), (int32_t)strtol(argv[2], NULL, 10)};
    gpu.arch = target.arch;
    for (tgblas_type type = TGBLAS_S; type <= TGBLAS_Z; type *= 2) {
        compile_maps(type);
        compile_reductions(type);
        compile_trmv(type, 1, 100);
        compile_trmv(type, 100, 1);
        compile_triangle(type, 4, type & TGBLAS_CZ);
        compile_triangle(type, 100, !(type & TGBLAS_CZ));
        compile_products(type);
        compile_rotation(type);
        compile_solvers(type);
        compile_det_and_getrs(type);
        compile_decompositions(type);
        compile_index_add(type);
        if (type & TGBLAS_SD) compile_topk(type);
    }
    for (tgblas_type type = TGBLAS_INT; type <= TGBLAS_INT64; type *= 2)
        map(TGBLAS_MAP_COPY, vector(type, 1), vector(type, 3), by_value(type));
    compile_16_bits(TGBLAS_H);
    compile_16_bits(TGBLAS_B);
    compile_activations(TGBLAS_S);
    compile_activations(TGBLAS_D);
    compile_8_bits();
    compile_conversions(TGBLAS_SD | TGBLAS_16);
    compile_conversions(TGBLAS_CZ);
    compile_split();
    compile_row_swaps();
    compile_formulas_on_a_small_stack();
    failed += !sums_floats_in_double_only_where_that_is_fast();
    printf("%d kernels compiled, %d did not, %d with warnings\n", compiled, failed, warnings);
    return failed || warnings || !keeps_the_log_of_a_failure() || !serves_a_newer_gpu()
               ? EXIT_FAILURE
               : EXIT_SUCCESS;
}

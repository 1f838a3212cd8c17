/* Passes over large matrices in global memory, before and after their decomposition. A thread block
 * takes one column of one matrix, and its threads divide the rows among them. This header has the
 * launcher, and the passes that several decompositions share. */
#ifndef TGBLAS_OPS_DECOMPOSITION_KERNEL_COLUMNS_H
#define TGBLAS_OPS_DECOMPOSITION_KERNEL_COLUMNS_H

#include "cuda.h"
#include "kernel_signs.h"

/* a is m x n. Each pass says which of the rest it uses. `largest` and `status` are device memory,
 * with an element for each matrix. `is_after` selects the second step of a pass that has one on
 * each side of a call to cuSOLVER. If a is part of a wider matrix, it starts at that one's
 * `first_col`. */
TGBLAS_HOST_DEVICE_TYPE(struct, tgblas_column_args, {
    int32_t m, n, b_rows, first_col, is_lower, is_after;
    int64_t *largest;
    int32_t *status;
    double rtol;
    tgblas_error_flag error_flag;
})

/* A pass's operands, which its kernel calls A, B, EXTRA and VALUES: two matrices, a real vector to
 * read, and one to write. */
typedef struct {
    tgblas_view a, b, extra, values;
    int *info;
    int64_t count;
    tgblas_column_args args;
} tgblas_column_pass;

/* A pass on `a` that has no other operand yet. */
TGBLAS_COLD tgblas_column_pass tgblas_column_pass_on(const tgblas_view *a, int64_t count) {
    tgblas_column_pass pass = TGBLAS_ZEROED;
    pass.a = *a;
    pass.b.type = a->type;
    pass.extra.type = pass.values.type = tgblas_real_of(a->type);
    pass.count = count;
    return pass;
}

/* Each pass defines run_pass. */
TGBLAS_SOURCE(tgblas_column_kernel_source, {
    struct Column {
        const Operands &operands;
        const tgblas_column_args &args;
        int64_t item;
        int j;

        template <int I> Matrix matrix() const { return global_matrix<I>(operands, item); }
        template <int I> Operand<I> &element(int i) const { return *operands.at<I>(i, 0, item); }

        /* What tgblas_find_largest found. */
        R largest() const { return R(__longlong_as_double(args.largest[item])); }

        /* Sets VALUES to value(i) for i < n, and reports info. All of them become NaN if the matrix
         * has `failed`, or if one is not finite. */
        template <class Value> void store_values_and_info(int n, bool failed, Value value) const {
            parallel_for(0, n, [&](int i) { failed |= !is_finite(value(i)); });
            failed = any_lane(failed);
            parallel_for(
                0, n, [&](int i) { element<VALUES>(i) = failed ? re(not_a_number()) : value(i); });
            report</*IS_COLUMN=*/false>(operands, args.error_flag, item, true, failed);
        }
    };
    void run_pass(const Column &c);

    extern "C" __global__ void __launch_bounds__(LANES)
        kernel(const Operands operands, tgblas_column_args args) {
        run_pass(
            {operands, args, blockIdx.x / unsigned(args.n), int(blockIdx.x % unsigned(args.n))});
    }
})

/* Launches a block for each column of pass->a. */
TGBLAS_COLD void tgblas_run_column_pass(tgblas_call *call, const char *name, const char *source,
                                        const tgblas_column_pass *pass) {
    if (!tgblas_ok(call)) return;
    const int32_t lanes = tgblas_column_pass_threads(pass->a.rows);
    const tgblas_operand operands[] = {
        tgblas_operand_of(&pass->a), tgblas_operand_of(&pass->b), tgblas_info_operand(pass->info),
        tgblas_operand_of(&pass->extra), tgblas_operand_of(&pass->values)};
    const char *const fragments[] = {TGBLAS_THREAD_GROUP_FRAGMENTS,
                                     tgblas_reflector_source(),
                                     tgblas_decomposition_group_source(),
                                     tgblas_signs_source(),
                                     tgblas_column_args_source(),
                                     tgblas_column_kernel_source(),
                                     source};
    const tgblas_constant constants[] = {
        tgblas_index_type(false), {"IN_SMEM", false}, {"LANES", lanes}};
    const tgblas_kernel kernel = {name, TGBLAS_LIST(fragments), TGBLAS_LIST(constants),
                                  TGBLAS_LIST(operands), NULL};
    const tgblas_grid grid = {pass->count * pass->a.cols, (uint32_t)lanes, 1, 0};
    tgblas_column_args args = pass->args;
    args.m = (int32_t)pass->a.rows;
    args.n = (int32_t)pass->a.cols;
    args.b_rows = (int32_t)pass->b.rows;
    args.is_lower = (pass->a.flags & TGBLAS_LOWER) != 0;
    const void *arguments[] = {operands, &args};
    tgblas_require_kernel(call, tgblas_launch(&call->ctx->device, &kernel, grid, arguments));
}

/* The bits of doubles that are not negative have the order of the numbers, with NaN last. */
TGBLAS_SOURCE(tgblas_find_largest_source, {
    constexpr int64_t NAN_BITS = 0x7ff8LL << 48;

    void run_pass(const Column &c) {
        const Matrix a = c.matrix<A>();
        const bool is_lower = c.args.is_lower;
        R largest = 0;
        bool failed = false;
        parallel_for(is_lower ? c.j : 0, is_lower ? c.args.m : min(c.j + 1, c.args.m), [&](int i) {
            const T x = i == c.j ? convert<T>(re(a(i, i))) : a(i, c.j);
            largest = max_abs(largest, x);
            failed |= !is_finite(x);
        });
        largest = largest_of_group(largest);
        const int64_t bits = any_lane(failed) ? NAN_BITS : __double_as_longlong(largest);
        if (lane() == 0) atomicMax(c.args.largest + c.item, bits);
    }
})

static inline int64_t *tgblas_amax_workspace(tgblas_call *call, int64_t count) {
    return (int64_t *)tgblas_workspace(call, (size_t)count * sizeof(int64_t));
}

/* Sets pass->args.largest to the largest magnitude in a triangle of each pass->a, or to NaN if an
 * element there is not finite. That is the lower triangle if it is marked, and otherwise the upper
 * one. Only the real part of the diagonal is read. */
TGBLAS_COLD void tgblas_find_largest(tgblas_call *call, const tgblas_column_pass *pass) {
    tgblas_zero_bytes(call, pass->args.largest, (size_t)pass->count * sizeof(int64_t));
    tgblas_run_column_pass(call, "find largest", tgblas_find_largest_source(), pass);
}

TGBLAS_SOURCE(tgblas_choose_signs_source, {
    constexpr int VECTORS = A, PARTNERS = B;

    void run_pass(const Column &c) {
        const Matrix vectors = c.matrix<VECTORS>(), partners = c.matrix<PARTNERS>();
        const bool failed = !is_finite(c.element<EXTRA>(c.j));
        if (failed) parallel_for(0, c.args.m, [&](int i) { vectors(i, c.j) = not_a_number(); });
        const T phase =
            failed ? not_a_number() : choose_sign</*TOGETHER=*/true>(vectors, c.args.m, c.j);
        parallel_for(0, c.args.b_rows, [&](int i) { partners(i, c.j) = partners(i, c.j) * phase; });
    }
})

/* Applies the sign rule to each column of `vectors`, and the inverse to `partners` unless that is
 * NULL or unwanted. Where `values` has NaN, both columns become NaN. */
TGBLAS_COLD void tgblas_choose_signs(tgblas_call *call, const tgblas_view *vectors,
                                     const tgblas_view *partners, const tgblas_view *values) {
    tgblas_column_pass pass = tgblas_column_pass_on(vectors, values->count);
    pass.extra = *values;
    if (partners && tgblas_is_wanted(partners)) pass.b = *partners;
    tgblas_run_column_pass(call, "choose signs", tgblas_choose_signs_source(), &pass);
}

#endif

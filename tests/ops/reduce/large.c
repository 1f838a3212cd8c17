/* Reductions of vectors that take many thread blocks. */
#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "ops/common/large.h"

/* Room for a result of any type. */
typedef union {
    float s;
    double d;
    float _Complex c;
    double _Complex z;
} any_number;

static long double nrm2_of(blas_ctx *ctx, number_type type, void *x, int64_t n) {
    any_number norm = {.z = -1};
    TYPED(type, ctx, blas_vec_nrm2(ctx, ALL(x), (R *)&norm))
    return creall(load_number(real_type_of(type), &norm, 0));
}

/* The bound is that of a sum taken as a tree. */
static void check_nrm2(blas_ctx *ctx, const pattern *u, void *x) {
    const pattern_slice all = {u, 0, 1};
    const long double got = nrm2_of(ctx, u->type, x, u->n),
                      wanted = sqrtl(creall(slice_dot(all, all, u->n, true)));
    if (!(fabsl(got - wanted) <= log2l((long double)u->n) * epsilon_of(u->type) * wanted))
        fail_at(HERE, "nrm2 is %.17Lg, wanted %.17Lg", got, wanted);
}

static void check_sums(blas_ctx *ctx, number_type type, int64_t offset) {
    const int64_t n = length_for(type);
    describe_case("type %c, x starts %" PRId64 " elements off alignment", letter_of(type), offset);
    const pattern *const u = random_pattern(type, n);
    pattern *const sizes = constant_pattern(type, n, 0);
    for (int32_t i = 0; i < PERIOD; i++) sizes->period[i] = abs1(u->period[i]);
    const pattern_slice ones = {constant_pattern(type, n, 1), 0, 1};
    void *const x = place_pattern(0, u, offset);
    any_number got = {.z = 0};

    TYPED(type, ctx, blas_vec_sum(ctx, ALL(x), (T *)&got))
    expect_element(type, &got, 0, slice_dot((pattern_slice){u, 0, 1}, ones, n, false));
    TYPED(type, ctx, blas_vec_asum(ctx, ALL(x), (R *)&got))
    expect_element(real_type_of(type), &got, 0,
                   slice_dot((pattern_slice){sizes, 0, 1}, ones, n, false));
    check_nrm2(ctx, u, x);
}

TEST(sums_count_every_element_of_an_odd_or_unaligned_vector_once) {
    FOR_EACH_TYPE(type) {
        check_sums(gpu, type, 0);
        check_sums(gpu, type, 1);
    }
}

TEST(nrm2_neither_overflows_nor_underflows) {
    FOR_EACH_TYPE(type) {
        const bool single = real_type_of(type) == TYPE_S;
        const int32_t huge = (single ? FLT_MAX_EXP : DBL_MAX_EXP) - 16,
                      tiny = single ? FLT_MIN_EXP : DBL_MIN_EXP;
        /* The last two lie across the sizes at which Blue's algorithm starts to scale. */
        const int32_t exponents[][2] = {{huge, huge},
                                        {tiny, tiny},
                                        {huge, tiny},
                                        {0, tiny},
                                        {single ? 52 : 486, single ? 50 : 484},
                                        {tiny / 2, tiny / 2 - 2}};
        for (int64_t k = 0; k < COUNT_OF(exponents); k++) {
            describe_case("type %c, elements near 2^%d and 2^%d", letter_of(type), exponents[k][0],
                          exponents[k][1]);
            pattern *const u = random_pattern(type, length_for(type));
            for (int32_t i = 0; i < PERIOD; i++) u->period[i] *= ldexpl(1, exponents[k][i % 2]);
            check_nrm2(gpu, u, place_pattern(0, u, 0));
        }
    }
}

TEST(nrm2_is_infinite_with_an_infinity_and_nan_with_a_nan) {
    FOR_EACH_TYPE(type) {
        const int64_t n = length_for(type);
        describe_case("type %c", letter_of(type));
        void *const x = place_pattern(0, random_pattern(type, n), 0);
        set_element(type, x, 17, -INFINITY);
        set_element(type, x, n / 2, INFINITY);
        const long double infinite = nrm2_of(gpu, type, x, n);
        set_element(type, x, n - 1, NAN);
        const long double undefined = nrm2_of(gpu, type, x, n);
        if (infinite != INFINITY || !isnan(undefined))
            fail_at(HERE, "got %Lg and %Lg, wanted inf and nan", infinite, undefined);
    }
}

static int64_t search(blas_ctx *ctx, number_type type, bool largest, void *x, int64_t step) {
    const int64_t n = length_for(type), first = step < 0 ? n - 1 : 0;
    int64_t index = -2;
    describe_case("%s in type %c, step %" PRId64, largest ? "iamax" : "iamin", letter_of(type),
                  step);
    if (largest)
        TYPED(type, ctx, blas_vec_iamax(ctx, blas_vector((T *)x + first, n, step), &index))
    else
        TYPED(type, ctx, blas_vec_iamin(ctx, blas_vector((T *)x + first, n, step), &index))
    return index;
}

/* Each new extreme ties with the previous one and lies before it: in another thread block, in the
 * same block, and in the adjacent element. */
static void check_ties(blas_ctx *ctx, number_type type, bool largest) {
    const int64_t n = length_for(type), places[] = {n - 1, n / 2, 70001, 69990, 69989, 0};
    void *const x = place_pattern(0, random_pattern(type, n), 0);
    for (int64_t k = 0; k < COUNT_OF(places); k++) {
        set_element(type, x, places[k], (largest ? 8 : 0.5) * (k % 2 ? 1 : -1));
        expect_integer(search(ctx, type, largest, x, 1), places[k]);
    }
    set_element(type, x, n - 1, 1);
    expect_integer(search(ctx, type, largest, x, -1), n - 1 - n / 2);
}

TEST(ties_in_iamax_and_iamin_go_to_the_first) {
    FOR_EACH_TYPE(type) {
        check_ties(gpu, type, true);
        check_ties(gpu, type, false);
    }
}

TEST(iamax_and_iamin_pass_over_nan) {
    FOR_EACH_TYPE(type) {
        const int64_t n = length_for(type);
        pattern *const u = random_pattern(type, n);
        u->period[0] = NAN;
        void *const x = place_pattern(0, u, 1);
        set_element(type, x, n / 3, 8);
        set_element(type, x, n / 2, 0.5);
        expect_integer(search(gpu, type, true, x, 1), n / 3);
        expect_integer(search(gpu, type, false, x, 1), n / 2);
    }
}

TEST(two_runs_of_a_reduction_give_the_same_bits) {
    FOR_EACH_TYPE(type) {
        const int64_t n = length_for(type);
        pattern *const u = constant_pattern(type, n, 0);
        for (int32_t i = 0; i < PERIOD; i++) u->period[i] = random_number(type);
        void *const x = place_pattern(0, u, 0);
        any_number first[3];
        for (int32_t run = 0; run < 4; run++) {
            describe_case("type %c, run %d", letter_of(type), run);
            any_number got[3] = {{.z = 0}, {.z = 0}, {.z = 0}};
            TYPED(type, gpu, blas_vec_sum(gpu, ALL(x), (T *)&got[0]))
            TYPED(type, gpu, blas_vec_asum(gpu, ALL(x), (R *)&got[1]))
            TYPED(type, gpu, blas_vec_nrm2(gpu, ALL(x), (R *)&got[2]))
            if (run == 0) memcpy(first, got, sizeof got);
            for (int32_t i = 0; i < 3; i++)
                expect_element(type, &got[i], 0, load_number(type, &first[i], 0));
        }
    }
}

TEST(long_reductions_work_with_no_room_for_workspace) {
    blas_ctx *const ctx = context_with_limit(1);
    check_sums(ctx, TYPE_S, 0);
    check_ties(ctx, TYPE_S, true);
    blas_destroy(ctx);
}

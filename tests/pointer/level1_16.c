/* iamax, iamin, asum, copy, swap and rot on 16-bit vectors, against values worked out on paper. */
#include "support/tensor.h"

/* The elements are `inc` apart. */
static tensor vector_of(format f, int64_t inc, int64_t n, const double *values) {
    return place_tensor(f, (shape){n, 1, 1}, (arrangement){BLAS_ROW_MAJOR, 1, inc - 1}, values);
}
#define VALUES(...) ((const double[]){__VA_ARGS__})
#define RAW(T, v) ((blas_##T *)(v).data)

TEST(iamax_and_iamin_give_the_first_index_from_1) {
    FOR_EACH_16_BITS(f) {
        const tensor x = vector_of(f, 2, 6, VALUES(2, -7, 0.5, 7, -0.5, 3));
        int largest = -1;
        int64_t smallest = -1;
#define SEARCH(T)                                                                                  \
    (blas_iamax(gpu, 6, RAW(T, x), 2, &largest) | blas_iamin(gpu, 6, RAW(T, x), 2, &smallest))
        expect_success(BY_16_BITS(f, SEARCH));
        expect_integer(largest, 2);
        expect_integer(smallest, 3);
#define SEARCH_NOTHING(T) blas_iamax(gpu, 0, RAW(T, x), 2, &largest)
        expect_success(BY_16_BITS(f, SEARCH_NOTHING));
        expect_integer(largest, 0);
    }
}

/* The sum is past half's range, and has more digits than either type. */
TEST(asum_adds_in_float_and_gives_a_float) {
    FOR_EACH_16_BITS(f) {
        const tensor x = constant_tensor(f, (shape){1001, 1, 1}, TIGHT, -129);
        float sum = 0;
#define ASUM(T) blas_asum(gpu, 1001, RAW(T, x), 1, &sum)
        expect_success(BY_16_BITS(f, ASUM));
        assert_true(sum == 129129);
    }
}

TEST(copy_and_swap_take_negative_increments) {
    FOR_EACH_16_BITS(f) {
        const tensor x = vector_of(f, 2, 3, VALUES(1, 2, 3)),
                     y = vector_of(f, 3, 3, VALUES(4, 5, 6));
#define SWAP(T) blas_swap(gpu, 3, RAW(T, x), -2, RAW(T, y), 3)
        expect_success(BY_16_BITS(f, SWAP));
        expect_values(&x, VALUES(6, 5, 4), NULL);
        expect_values(&y, VALUES(3, 2, 1), NULL);
#define COPY(T) blas_copy(gpu, 3, RAW(T, x), 2, RAW(T, y), -3)
        expect_success(BY_16_BITS(f, COPY));
        expect_values(&y, VALUES(4, 5, 6), NULL);
    }
}

TEST(rot_takes_c_and_s_by_value_or_in_the_operands_type) {
    FOR_EACH_16_BITS(f) {
        const tensor x = vector_of(f, 1, 2, VALUES(8, 16)), y = vector_of(f, 2, 2, VALUES(4, -8));
#define BY_VALUE(T) blas_rot(gpu, 2, RAW(T, x), 1, RAW(T, y), 2, 0.5, 0.25)
        expect_success(BY_16_BITS(f, BY_VALUE));
        expect_values(&x, VALUES(5, 6), NULL);
        expect_values(&y, VALUES(0, -8), NULL);
        const blas_half half_c_s[] = {{encoded(HALF, 2)}, {encoded(HALF, -1)}};
        const blas_bf16 bf16_c_s[] = {{encoded(BF16, 2)}, {encoded(BF16, -1)}};
#define BY_POINTER(T) blas_rot(gpu, 2, RAW(T, x), 1, RAW(T, y), 2, &T##_c_s[0], &T##_c_s[1])
        expect_success(BY_16_BITS(f, BY_POINTER));
        expect_values(&x, VALUES(10, 20), NULL);
        expect_values(&y, VALUES(5, -10), NULL);
    }
}

/* Vector routines against plain loops. */
#include <complex.h>

#include "support/element.h"
#include "variant.h"

typedef struct {
    matrix X, Y;
    element *x, *y;
} vector_pair;

static vector_pair random_pair(variant v) {
    const matrix X = random_matrix(ELEMENT, v.n, 1), Y = random_matrix(ELEMENT, v.n, 1);
    return (vector_pair){X, Y, place(X, as_vector(v.incx)), place(Y, as_vector(v.incy))};
}

/* [x y] has become [x y] Hᵀ. */
static void expect_transformed(vector_pair p, matrix H) {
    expect_contents(p.x, combination(at(H, 0, 0), p.X, at(H, 0, 1), p.Y));
    expect_contents(p.y, combination(at(H, 1, 0), p.X, at(H, 1, 1), p.Y));
}

static matrix rotation(real c, element s) { return MATRIX(ELEMENT, 2, 2, c, s, -conjl(s), c); }

TEST(scal_multiplies_by_an_element_or_a_real) {
    FOR_EACH_VARIANT(v, POSITIVE_INCS) {
        const vector_pair p = random_pair(v);
        const element alpha = random_element();
        const real factor = random_real();
        expect_success(blas_scal(gpu, v.n, alpha, p.x, v.incx));
        expect_success(blas_scal(gpu, v.n, factor, p.y, v.incy));
        expect_contents(p.x, scaled(alpha, p.X));
        expect_contents(p.y, scaled(factor, p.Y));
    }
}

TEST(axpy_adds_a_multiple) {
    FOR_EACH_VARIANT(v, INCS) {
        const vector_pair p = random_pair(v);
        const element alpha = random_element();
        expect_success(blas_axpy(gpu, v.n, alpha, p.x, v.incx, p.y, v.incy));
        expect_contents(p.y, combination(alpha, p.X, 1, p.Y));
    }
}

TEST(copy_overwrites_y_exactly) {
    FOR_EACH_VARIANT(v, INCS) {
        const vector_pair p = random_pair(v);
        expect_success(blas_copy(gpu, v.n, p.x, v.incx, p.y, v.incy));
        expect_contents(p.y, p.X);
    }
}

TEST(swap_exchanges_exactly) {
    FOR_EACH_VARIANT(v, INCS) {
        const vector_pair p = random_pair(v);
        expect_success(blas_swap(gpu, v.n, p.x, v.incx, p.y, v.incy));
        expect_contents(p.x, p.Y);
        expect_contents(p.y, p.X);
    }
}

TEST(only_dotc_conjugates_x) {
    FOR_EACH_VARIANT(v, INCS) {
        const vector_pair p = random_pair(v);
        element dot = 0, dotu = 0, dotc = 0;
        expect_success(blas_dot(gpu, v.n, p.x, v.incx, p.y, v.incy, &dot));
        expect_success(blas_dotu(gpu, v.n, p.x, v.incx, p.y, v.incy, &dotu));
        expect_success(blas_dotc(gpu, v.n, p.x, v.incx, p.y, v.incy, &dotc));
        expect_close(VECTOR(ELEMENT, dot), product(transposed(p.X), p.Y));
        expect_close(VECTOR(ELEMENT, dotu), product(transposed(p.X), p.Y));
        expect_close(VECTOR(ELEMENT, dotc), product(adjoint(p.X), p.Y));
    }
}

TEST(nrm2_squared_is_the_sum_of_squares) {
    FOR_EACH_VARIANT(v, POSITIVE_INCS) {
        const vector_pair p = random_pair(v);
        real norm = -1;
        expect_success(blas_nrm2(gpu, v.n, p.x, v.incx, &norm));
        assert_true(norm > 0);
        expect_close(scaled(norm, VECTOR(REAL, norm)), product(adjoint(p.X), p.X));
    }
}

TEST(asum_adds_the_sizes_of_both_parts) {
    FOR_EACH_VARIANT(v, POSITIVE_INCS) {
        const vector_pair p = random_pair(v);
        long double wanted = 0;
        for (int64_t i = 0; i < v.n; i++) wanted += abs1(at(p.X, i, 0));
        real sum = 0;
        expect_success(blas_asum(gpu, v.n, p.x, v.incx, &sum));
        expect_close(VECTOR(REAL, sum), normwise(VECTOR(REAL, wanted), 2 * v.n));
    }
}

TEST(iamax_and_iamin_count_from_one_into_int_or_int64) {
    FOR_EACH_VARIANT(v, POSITIVE_INCS) {
        const vector_pair p = random_pair(v);
        int64_t largest = 0, smallest = 0;
        for (int64_t i = 1; i < v.n; i++) {
            if (abs1(at(p.X, i, 0)) > abs1(at(p.X, largest, 0))) largest = i;
            if (abs1(at(p.X, i, 0)) < abs1(at(p.X, smallest, 0))) smallest = i;
        }
        int narrow[] = {-1, -1, -1};
        int64_t wide[] = {-1, -1};
        expect_success(blas_iamin(gpu, v.n, p.x, v.incx, &narrow[1]));
        expect_success(blas_iamax(gpu, v.n, p.x, v.incx, &narrow[0]));
        expect_success(blas_iamin(gpu, v.n, p.x, v.incx, &wide[1]));
        expect_success(blas_iamax(gpu, v.n, p.x, v.incx, &wide[0]));
        expect_integer(narrow[0], largest + 1);
        expect_integer(narrow[1], smallest + 1);
        expect_integer(narrow[2], -1);
        expect_integer(wide[0], largest + 1);
        expect_integer(wide[1], smallest + 1);
    }
}

TEST(rot_takes_an_element_or_a_real_as_its_sine) {
    FOR_EACH_VARIANT(v, INCS) {
        const vector_pair p = random_pair(v), q = random_pair(v);
        const real c = random_real(), real_s = random_real();
        const element s = random_element();
        expect_success(blas_rot(gpu, v.n, p.x, v.incx, p.y, v.incy, c, s));
        expect_success(blas_rot(gpu, v.n, q.x, v.incx, q.y, v.incy, c, real_s));
        expect_transformed(p, rotation(c, s));
        expect_transformed(q, rotation(c, real_s));
    }
}

TEST(rotg_makes_a_rotation_that_zeroes_b) {
    for (int attempt = 0; attempt < 8; attempt++) {
        describe_case("attempt %d", attempt);
        element a = random_element(), b = random_element(), s = 0;
        real c = 0;
        const matrix before = VECTOR(ELEMENT, a, b);
        expect_success(blas_rotg(gpu, &a, &b, &c, &s));
        const matrix G = rotation(c, s);
        expect_close(normwise(product(G, before), 4), VECTOR(ELEMENT, a, 0));
        expect_close(normwise(product(G, adjoint(G)), 8), identity_matrix(ELEMENT, 2));
    }
}

#if !ELEMENT_IS_COMPLEX
/* param[0] says which entries of H are implied and so not read. */
static matrix modified_rotation(const real param[5]) {
    if (param[0] == -2) return identity_matrix(REAL, 2);
    if (param[0] == 0) return MATRIX(REAL, 2, 2, 1, param[3], param[2], 1);
    if (param[0] == 1) return MATRIX(REAL, 2, 2, param[1], 1, -1, param[4]);
    return MATRIX(REAL, 2, 2, param[1], param[3], param[2], param[4]);
}

TEST(rotm_applies_each_form_of_h) {
    FOR_EACH_VARIANT(v, INCS) {
        for (int flag = -2; flag <= 1; flag++) {
            const vector_pair p = random_pair(v);
            real param[5] = {(real)flag};
            for (int i = 1; i < 5; i++) param[i] = random_real();
            expect_success(blas_rotm(gpu, v.n, p.x, v.incx, p.y, v.incy, param));
            expect_transformed(p, modified_rotation(param));
        }
    }
}

TEST(rotmg_zeroes_y_and_keeps_the_weighted_norm) {
    for (int attempt = 0; attempt < 8; attempt++) {
        describe_case("attempt %d", attempt);
        real d1 = 2 + random_real(), d2 = 2 + random_real(), x = random_real(), param[5] = {0};
        const real y = random_real();
        const matrix before = VECTOR(REAL, x, y), weights = diagonal_matrix(VECTOR(REAL, d1, d2));
        expect_success(blas_rotmg(gpu, &d1, &d2, &x, &y, param));
        const matrix H = modified_rotation(param), D = diagonal_matrix(VECTOR(REAL, d1, d2));
        expect_close(normwise(product(H, before), 4), VECTOR(REAL, x, 0));
        expect_close(normwise(product(transposed(H), product(D, H)), 8), weights);
    }
}
#endif

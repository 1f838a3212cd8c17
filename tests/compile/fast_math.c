/* Built as C and as C++, with -ffast-math or some of its parts. The library must give the answers
 * that it gives without them, and this file's own code must keep them. So numbers are made and
 * compared here by their bits. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#if defined(__FAST_MATH__)
#define WAS_FAST
#endif
#include <tgblas.h>
#if defined(WAS_FAST) != defined(__FAST_MATH__)
#error "the user's code has lost its flags"
#endif

static int failures;

#define EXPECT(claim)                                                                              \
    ((claim) ? (void)0 : (void)(failures++, printf("line %d: not true: %s\n", __LINE__, #claim)))

enum { NAN_BITS = 0x7fc00000, INFINITY_BITS = 0x7f800000 };

static void set_bits(float *to, uint32_t bits) {
    const volatile uint32_t hidden = bits;
    const uint32_t seen = hidden;
    memcpy(to, &seen, sizeof seen);
}

static uint32_t bits_of(const float *from) {
    uint32_t bits = 0;
    memcpy(&bits, from, sizeof bits);
    const volatile uint32_t hidden = bits;
    return hidden;
}

static bool is_nan(const float *x) { return (bits_of(x) & 0x7fffffffU) > INFINITY_BITS; }

static void check_scalars(blas_ctx *gpu) {
    float host[2] = {1, 2}, nan = 0;
    set_bits(&nan, NAN_BITS);
    blas_array_float x = {0}, y = {0};
    blas_upload(gpu, &x, host, 2);
    blas_upload(gpu, &y, host, 2);
    blas_vec_axpy(gpu, nan, x, y);
    blas_download(gpu, &y, host);
    EXPECT(is_nan(&host[0]) && is_nan(&host[1]));
}

static void check_searches(blas_ctx *gpu) {
    float host[3] = {1, 0, 2}, largest = 0;
    set_bits(&host[1], NAN_BITS);
    blas_array_float x = {0};
    blas_upload(gpu, &x, host, 3);
    int64_t index = 0;
    blas_vec_iamin(gpu, x, &index);
    EXPECT(index == 0);
    blas_eval(gpu, "m = max(x)", x, blas_as("m", &largest));
    EXPECT(is_nan(&largest));
    blas_eval(gpu, "k = sum(isnan(x + 1)) + 10 * sum(x < INFINITY)", x, blas_as("k", &index));
    EXPECT(index == 21);
}

static void check_division(blas_ctx *gpu) {
    enum { N = 64 };
    float host[N];
    int quotients[N];
    for (int32_t i = 0; i < N; i++) host[i] = (float)(i + 1);
    blas_array_float x = {0};
    blas_array_int k = {0};
    blas_upload(gpu, &x, host, N);
    blas_resize(gpu, &k, N);
    blas_eval(gpu, "k = div(x, 1); x = (x * 41) / x", k, x);
    blas_download(gpu, &k, quotients);
    blas_download(gpu, &x, host);
    for (int32_t i = 0; i < N; i++) EXPECT(quotients[i] == i + 1 && host[i] == 41);

    /* Its squares are out of range, which -fcx-limited-range would not allow for. */
    cuDoubleComplex large = make_cuDoubleComplex(0x1p1023, 0x1p1023);
    blas_array_cdouble z = {0};
    blas_upload(gpu, &z, &large, 1);
    blas_vec_div(gpu, z, z, z);
    blas_download(gpu, &z, &large);
    EXPECT(large.x == 1 && large.y == 0);
}

static void check_triangles(blas_ctx *gpu) {
    float a[4] = {1, 0, 0, 1}, b[2] = {0, 1};
    blas_array_float A = {0}, B = {0};
    blas_array_int info = {0};

    /* BLAS multiplies the NaN by the triangle that is not there, and tgblas must notice. */
    set_bits(&b[0], NAN_BITS);
    blas_upload(gpu, &A, a, 2, 2);
    blas_upload(gpu, &B, b, 2);
    blas_mat_trmm(gpu, CUBLAS_SIDE_LEFT, 1, blas_upper(A), B);
    blas_download(gpu, &B, b);
    EXPECT(is_nan(&b[0]) && bits_of(&b[1]) == 0x3f800000);

    int column = 0;
    set_bits(&a[3], NAN_BITS);
    blas_upload(gpu, &A, a);
    blas_resize(gpu, &info, 1);
    blas_mat_cholesky(gpu, blas_lower(A), info);
    blas_download(gpu, &info, &column);
    EXPECT(column == 2);
}

/* Linking with -ffast-math makes the thread flush subnormals to 0, and it must go on doing so. */
static void check_subnormals(blas_ctx *gpu) {
    float host[2];
    set_bits(&host[0], 1);
    set_bits(&host[1], 3);
    const volatile float tiny = host[0], before = tiny * 2;
    blas_array_float x = {0};
    blas_upload(gpu, &x, host, 2);
    blas_vec_scal(gpu, 2, x);
    blas_eval(gpu, "x = x + x", x);
    blas_download(gpu, &x, host);
    EXPECT(bits_of(&host[0]) == 4 && bits_of(&host[1]) == 12);
    const volatile float after = tiny * 2;
    const float own[] = {before, after};
    EXPECT(bits_of(&own[0]) == bits_of(&own[1]));
}

/* With the flag, the compiler takes the answer for granted. clang also warns of that. */
static void check_own_code(void) {
#if __FINITE_MATH_ONLY__ && defined(__OPTIMIZE__) && !defined(__clang__)
    static volatile float hidden;
    float nan = 0;
    set_bits(&nan, NAN_BITS);
    hidden = nan;
    const float seen = hidden;
    EXPECT(!__builtin_isnan(seen));
#endif
}

int main(void) {
    blas_ctx *const gpu = blas_create(NULL);
    check_scalars(gpu);
    check_searches(gpu);
    check_division(gpu);
    check_triangles(gpu);
    check_subnormals(gpu);
    check_own_code();
    if (blas_check(gpu)) failures++, puts(blas_message(gpu));
    blas_destroy(gpu);
    return failures != 0;
}

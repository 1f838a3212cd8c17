/* What every kernel's source starts with. Kernels are CUDA C++, turned into strings here and
 * compiled by NVRTC with a list of constants P[0], P[1], ... that picks types and shapes. Comments
 * do not reach the string, and one string holds at most 4095 characters. */
#ifndef TGBLAS_BACKEND_CUDA_KERNELS_COMMON_H
#define TGBLAS_BACKEND_CUDA_KERNELS_COMMON_H

#define TGBLAS_SOURCE(name, ...)                                                                   \
    static inline const char *name(void) { return #__VA_ARGS__; }

/* clang-format off */
TGBLAS_SOURCE(tgblas_types_source,

template <class R> struct alignas(2 * sizeof(R)) Complex { R re, im; };

struct Half { unsigned short bits; };
struct Bf16 { unsigned short bits; };

template <int code> struct Coded;
template <> struct Coded<TGBLAS_S> { using Type = float; };
template <> struct Coded<TGBLAS_D> { using Type = double; };
template <> struct Coded<TGBLAS_C> { using Type = Complex<float>; };
template <> struct Coded<TGBLAS_Z> { using Type = Complex<double>; };
template <> struct Coded<TGBLAS_INT> { using Type = int32_t; };
template <> struct Coded<TGBLAS_INT64> { using Type = int64_t; };
template <> struct Coded<TGBLAS_H> { using Type = Half; };
template <> struct Coded<TGBLAS_B> { using Type = Bf16; };
template <int code> using Type = typename Coded<code>::Type;

template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;
template <class T> constexpr bool is_complex = false;
template <class R> constexpr bool is_complex<Complex<R>> = true;

template <class T> T re(T a) { return a; }
float re(Bf16 a) { return __uint_as_float(unsigned(a.bits) << 16); }
float re(Half a) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(a.bits));
    return wide;
}
template <class T> auto im(T a) { return decltype(re(a))(0); }
template <class R> R re(Complex<R> a) { return a.re; }
template <class R> R im(Complex<R> a) { return a.im; }
template <class T> using Real = decltype(re(T()));

/* A double is cut to a float whose last bit says if anything was lost, so it rounds only once. */
template <class T> float to_odd(T a) { return float(a); }
float to_odd(double a) {
    const float cut = __double2float_rz(a);
    return __uint_as_float(__float_as_uint(cut) | (cut != a));
}

template <class To> To narrow(float a) {
    To to;
    const unsigned bits = __float_as_uint(a);
    if constexpr (is_same<To, Half>) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(a));
    else to.bits = a != a ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    return to;
}

template <class To, class From> To convert(From a) {
    if constexpr (is_same<To, From>) return a;
    else if constexpr (sizeof(To) == 2) return narrow<To>(to_odd(re(a)));
    else if constexpr (is_complex<To>) return {Real<To>(re(a)), Real<To>(im(a))};
    else return To(re(a));
}
template <class To> To from_number(tgblas_number a) { return convert<To>(Complex<double>{a.re, a.im}); }

)

TGBLAS_SOURCE(tgblas_arithmetic_source,

template <class T> bool is_zero(T a) { return re(a) == 0 && im(a) == 0; }
template <class T> T conj_if(bool, T a) { return a; }
template <class R> Complex<R> conj_if(bool yes, Complex<R> a) { return {a.re, yes ? -a.im : a.im}; }

template <class R> Complex<R> operator+(Complex<R> a, Complex<R> b) { return {a.re + b.re, a.im + b.im}; }
template <class R> Complex<R> operator*(Complex<R> a, R b) { return {a.re * b, a.im * b}; }
template <class R> Complex<R> operator/(Complex<R> a, R b) { return {a.re / b, a.im / b}; }
template <class R> Complex<R> operator*(Complex<R> a, Complex<R> b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Smith's division, which does not overflow in |b|^2. */
template <class R> Complex<R> operator/(Complex<R> a, Complex<R> b) {
    if (b.im == 0) return a / b.re;
    if (fabs(b.re) < fabs(b.im)) {
        a = {a.im, -a.re};
        b = {b.im, -b.re};
    }
    const R ratio = b.im / b.re;
    return Complex<R>{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio);
}

/* sum + a b, in fused multiply-adds only. */
template <class T> T add_product(T sum, T a, T b) { return sum + a * b; }
template <class R> Complex<R> add_product(Complex<R> sum, Complex<R> a, Complex<R> b) {
    return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

template <class T> auto widen(T a) {
    if constexpr (sizeof(T) == 2) return re(a);
    else return a;
}

template <class T> T value_of(const tgblas_coefficient &c) {
    return c.at ? conj_if(c.conjugated, *(const T *)c.at) : from_number<T>(c.value);
}

/* c = alpha sum + beta c. As in BLAS, what is multiplied by 0 does not count, even if it is NaN. */
template <class T> void update(T &c, T alpha, T sum, T beta) {
    const T product = is_zero(alpha) ? T() : alpha * sum;
    c = is_zero(beta) ? product : add_product(product, beta, c);
}

/* Squares of floats fit in a double. Those of doubles go, scaled, into one of three sums. */
void add_square(double (&sum)[3], float a) { sum[0] += double(a) * double(a); }
void add_square(double (&sum)[3], double a) {
    if (fabs(a) > 0x1p486) sum[1] += (a * 0x1p-538) * (a * 0x1p-538);
    else if (fabs(a) < 0x1p-511) sum[2] += (a * 0x1p537) * (a * 0x1p537);
    else sum[0] += a * a;
}

double root_of(const double (&sum)[3]) {
    const double middle = sqrt(sum[0]), large = sqrt(sum[1]) * 0x1p538, small = sqrt(sum[2]) * 0x1p-537;
    const double extreme = large > 0 ? large : small;
    return !(middle > 0) || extreme == 0 ? middle + extreme : hypot(middle, extreme);
}

/* Neighbours that one instruction moves. */
template <class T, int N> struct alignas(sizeof(T) * N) Pack { T at[N]; };

template <class T> T *element(const tgblas_lattice &l, int64_t i, int64_t j, int64_t k) {
    return (T *)l.data + (i * l.step[0] + j * l.step[1] + k * l.step[2]);
}

constexpr int ceiling(int a, int b) { return (a + b - 1) / b; }

)
/* clang-format on */

#endif

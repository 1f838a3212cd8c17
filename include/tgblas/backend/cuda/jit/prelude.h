/* The source fragments that every kernel starts with: inline PTX, element types, conversions,
 * complex arithmetic and access to operands. kernel.h puts them in order. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_PRELUDE_H
#define TGBLAS_BACKEND_CUDA_JIT_PRELUDE_H

#include "../../../types/source.h"

/* Like TGBLAS_SOURCE, for code that only NVRTC can compile. All inline PTX is in such fragments.
 * The tests' emulator supplies its own versions of their functions, and runs the rest on a CPU. */
#define TGBLAS_NVRTC_SOURCE(name, ...)                                                             \
    static inline const char *name(void) {                                                         \
        return "#ifdef __CUDACC_RTC__\nextern \"C++\" " #__VA_ARGS__ "\n#endif";                   \
    }

TGBLAS_NVRTC_SOURCE(tgblas_ptx_source, {
    using HalfBits = unsigned short;

    float half_to_float(HalfBits bits) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
    }

    HalfBits float_to_half(float value) {
        HalfBits bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        return bits;
    }

    /* From Ada on, one instruction rounds and saturates a float to FP8. CUDA 12.0 knows it only for
     * Hopper. */
    constexpr bool HAS_FP8_CVT =
        ARCH >= (__CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0 ? 90 : 89);
    template <int FRACTION> HalfBits cvt_to_fp8(float value) {
        HalfBits bits;
        if constexpr (FRACTION == 3)
            asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(bits) : "f"(value));
        else
            asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(bits) : "f"(value));
        return bits;
    }

    /* Returns the same global address, but hides from the optimiser how it was computed. The
     * address then stays in registers as a base, and later accesses add their offsets to it. */
    template <class T> T *opaque(T * address) {
        auto bits = __cvta_generic_to_global(address);
        asm("" : "+l"(bits));
        return (T *)__cvta_global_to_generic(bits);
    }

    /* Starts shared[index] = *global, if `wanted`. From Ampere on this is cp.async, which needs no
     * register for the data and does not block, so all of a block's copies are in flight together.
     */
    template <class T> void start_copy_if(bool wanted, T *shared, int index, const T *global) {
        if constexpr (ARCH < 80) {
            if (wanted) shared[index] = *global;
        } else {
            unsigned to = __cvta_generic_to_shared(shared);
            asm("" : "+r"(to));
            asm volatile("{.reg .pred p; setp.ne.b32 p, %3, 0;"
                         "@p cp.async.ca.shared.global [%0], [%1], %2;}" ::"r"(
                             to + index * unsigned(sizeof(T))),
                         "l"(__cvta_generic_to_global(global)), "n"(sizeof(T)), "r"(int(wanted))
                         : "memory");
        }
    }

    /* Waits for the copies that this thread started. Other threads also need a barrier before they
     * read the data. */
    void finish_copies() {
        if constexpr (ARCH >= 80) asm volatile("cp.async.wait_all;" ::: "memory");
    }
})

/* The element types of types/element.h, under their host names. NVRTC has no standard headers. */
TGBLAS_SOURCE(tgblas_types_source, {
    using int8_t = signed char;
    using uint8_t = unsigned char;
    using int16_t = short;
    using uint16_t = unsigned short;
    using int32_t = int;
    using int64_t = long long;
    using uint32_t = unsigned;
    using uint64_t = unsigned long long;

    /* The blocks per multiprocessor to ask for in __launch_bounds__: `wanted`, or as many as fit.
     * ptxas ignores a request for more threads or blocks than a multiprocessor holds. One that
     * holds 2048 threads holds 32 blocks, and any other at least 16. */
    constexpr int resident_blocks(int threads, int wanted) {
        const int by_threads = RESIDENT_THREADS / threads,
                  by_blocks = RESIDENT_THREADS < 2048 ? 16 : 32,
                  most = by_threads < by_blocks ? by_threads : by_blocks;
        return wanted < most ? wanted : most;
    }

    template <class R> struct alignas(2 * sizeof(R)) Complex { R re, im; };
    using cuComplex = Complex<float>;
    using cuDoubleComplex = Complex<double>;

    struct blas_half {
        unsigned short bits;
    };
    struct blas_bf16 {
        unsigned short bits;
    };

    template <int F> struct Fp8 {
        static constexpr int FRACTION = F;
        uint8_t bits;
    };
    using blas_fp8_e4m3 = Fp8<3>;
    using blas_fp8_e5m2 = Fp8<2>;

    /* Coded<code>::Type is the type with that tgblas_type code. kernel.h writes the
     * specialisations. */
    template <int code> struct Coded;

    template <class A, class B> constexpr bool is_same = false;
    template <class A> constexpr bool is_same<A, A> = true;
    template <class T> constexpr bool is_complex = false;
    template <class R> constexpr bool is_complex<Complex<R>> = true;
    template <class T> constexpr bool is_fp8 = is_same<T, Fp8<2>> || is_same<T, Fp8<3>>;
    template <class T>
    constexpr bool is_low_precision = is_same<T, blas_half> || is_same<T, blas_bf16> || is_fp8<T>;
})

TGBLAS_SOURCE(tgblas_conversions_source, {
    /* The real and imaginary parts of any element type. 16-bit and 8-bit floats give a float. */
    template <class T> T re(T a) { return a; }
    float re(blas_bf16 a) { return __uint_as_float(unsigned(a.bits) << 16); }
    float re(blas_half a) { return half_to_float(a.bits); }
    /* By way of a half, as tgblas_fp8_to_float does on the host. */
    template <int F> float re(Fp8<F> a) {
        const int size = a.bits & 0x7f;
        return half_to_float((a.bits ^ size) << 8 | size << (10 - F) | (size == 0x7f) << 14) *
               (F == 3 ? 256 : 1);
    }
    template <class T> auto im(T a) { return decltype(re(a))(0); }
    template <class R> R re(Complex<R> a) { return a.re; }
    template <class R> R im(Complex<R> a) { return a.im; }
    template <class T> using Real = decltype(re(T()));

    /* Converts to the compute type: float for the 16-bit and 8-bit floats, and otherwise T. */
    template <class T> auto widen(T a) {
        if constexpr (is_low_precision<T>)
            return re(a);
        else
            return a;
    }

    /* Converts to float with round-to-odd: truncates, and sets the last bit if the result is
     * inexact. A double that goes on to 16 or 8 bits then suffers no double rounding. */
    template <class T> float to_odd(T a) { return float(a); }
    float to_odd(double a) {
        const float rz = __double2float_rz(a);
        return __uint_as_float(__float_as_uint(rz) | (rz != a));
    }

    /* Rounds to nearest, ties to even. */
    unsigned short float_to_bf16(float a) {
        const unsigned bits = __float_as_uint(a);
        return a != a ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }

    /* Rounds to nearest, ties to even, and saturates. Without the instruction, adding and
     * subtracting `addend` rounds away the bits that FP8 lacks. Multiplying by 2^-120 or 2^-112
     * then rebiases the exponent, which also turns FP8's subnormals into float's. */
    template <int F> uint8_t float_to_fp8(float a) {
        if constexpr (HAS_FP8_CVT) return cvt_to_fp8<F>(a);
        const float size = fmin(fabs(a), F == 3 ? 448.f : 57344.f),
                    normal = fmax(size, F == 3 ? 0x1p-6f : 0x1p-14f),
                    addend =
                        __uint_as_float(__float_as_uint(normal) & 0x7f800000) * (1 << (23 - F));
        const unsigned bits =
            __float_as_uint((size + addend - addend) * (F == 3 ? 0x1p-120f : 0x1p-112f));
        return a != a ? 0x7f : bits >> (23 - F) | (__float_as_uint(a) >> 24 & 0x80);
    }

    template <class To, class From> To convert(From a) {
        if constexpr (is_same<To, From>)
            return a;
        else if constexpr (is_same<To, blas_half>)
            return {float_to_half(to_odd(re(a)))};
        else if constexpr (is_same<To, blas_bf16>)
            return {float_to_bf16(to_odd(re(a)))};
        else if constexpr (is_fp8<To>)
            return {float_to_fp8<To::FRACTION>(to_odd(re(a)))};
        else if constexpr (is_complex<To>)
            return {Real<To>(re(a)), Real<To>(im(a))};
        else
            return To(re(a));
    }
})

TGBLAS_SOURCE(tgblas_arithmetic_source, {
    /* Magnitudes between 1 / EDGE and EDGE are far from underflow and overflow. */
    template <class R> constexpr R EDGE = R(sizeof(R) == 4 ? 0x1p100 : 0x1p960);

    constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }
    constexpr int const_min(int a, int b) { return a < b ? a : b; }

    template <class T> bool is_zero(T a) { return re(a) == 0 && im(a) == 0; }
    template <class T> T conj_if(bool, T a) { return a; }
    template <class R> Complex<R> conj_if(bool yes, Complex<R> a) {
        return {a.re, yes ? -a.im : a.im};
    }

    template <class R> Complex<R> operator+(Complex<R> a, Complex<R> b) {
        return {a.re + b.re, a.im + b.im};
    }
    template <class R> Complex<R> operator*(Complex<R> a, R b) { return {a.re * b, a.im * b}; }
    template <class R> Complex<R> operator/(Complex<R> a, R b) { return {a.re / b, a.im / b}; }
    template <class R> Complex<R> operator*(Complex<R> a, Complex<R> b) {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }

    /* A power of two that scales `a` away from overflow or underflow; 1 if it is near neither. */
    template <class R> R scale_for(Complex<R> a) {
        const R size = fabs(a.re) < fabs(a.im) ? fabs(a.im) : fabs(a.re);
        return size > EDGE<R> ? R(0.25) : size < 1 / EDGE<R> ? R(0x1p60) : R(1);
    }

    /* Smith's complex division. Both operands are scaled first, so that the intermediate sums
     * neither overflow nor lose bits to underflow. */
    template <class R> Complex<R> operator/(Complex<R> a, Complex<R> b) {
        if (b.im == 0) return a / b.re;
        const R infinity = __uint_as_float(0x7f800000);
        if (fabs(b.re) == infinity || fabs(b.im) == infinity) return a * R(0);
        if (fabs(b.re) < fabs(b.im)) {
            a = {a.im, -a.re};
            b = {b.im, -b.re};
        }
        const R sa = scale_for(a), sb = scale_for(b);
        a = a * sa;
        b = b * sb;
        const R ratio = b.im / b.re;
        return Complex<R>{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio) *
               (sb / sa);
    }

    /* sum + a b, written so that it compiles to fused multiply-adds only. */
    template <class T> T add_product(T sum, T a, T b) { return sum + a * b; }
    template <class R> Complex<R> add_product(Complex<R> sum, Complex<R> a, Complex<R> b) {
        return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
    }
    template <class T> T sub_product(T sum, T a, T b) {
        return add_product(sum, a, b * Real<T>(-1));
    }

    /* c = alpha sum + beta c. As in BLAS, a term whose scalar is 0 is dropped, even if it holds a
     * NaN. */
    template <class T> void update(T & c, T alpha, T sum, T beta) {
        const T product = is_zero(alpha) ? T() : alpha * sum;
        c = is_zero(beta) ? product : add_product(product, beta, c);
    }
})

TGBLAS_SOURCE(tgblas_operands_source, {
    /* The element type of operand I. */
    template <int I> using Operand = typename Coded<TYPES[I]>::Type;

    /* N adjacent elements, aligned for one vectorised load or store. */
    template <class T, int N> struct alignas(sizeof(T) * N) Pack { T at[N]; };

    /* Every kernel's first argument: the launcher's array of operands, by value. */
    struct Operands {
        tgblas_operand of[OPERANDS];

        /* The address of element (i, j) of matrix k of operand I. Pass the Index of indices.h to
         * get 32-bit arithmetic where the launcher allows it. */
        template <int I, class Index = int64_t>
        Operand<I> *at(int64_t i, int64_t j, int64_t k) const {
            const int64_t *s = of[I].stride;
            return (Operand<I> *)of[I].data +
                   (Index(i) * Index(s[0]) + Index(j) * Index(s[1]) + Index(k) * Index(s[2]));
        }

        /* Conjugates a loaded element, if operand I is a conjugated view. */
        template <int I> Operand<I> maybe_conj(Operand<I> a) const {
            return conj_if(of[I].conjugated, a);
        }

        /* The value of a scalar operand for matrix k: read from device memory, or passed by value
         * if the operand has no data. */
        template <int I> Operand<I> value(int64_t k = 0) const {
            const cuDoubleComplex given = {of[I].value.re, of[I].value.im};
            return of[I].data ? maybe_conj<I>(*at<I>(0, 0, k)) : convert<Operand<I>>(given);
        }
    };
})

#endif

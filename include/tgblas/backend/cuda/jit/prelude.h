/* The pieces that every kernel's source starts with. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_PRELUDE_H
#define TGBLAS_BACKEND_CUDA_JIT_PRELUDE_H

#include "../../../types/source.h"

/* All the assembly is here, so that the rest is C++ that the tests can run on a CPU too. */
TGBLAS_SOURCE(tgblas_ptx_source, {
    using HalfBits = unsigned short;

    float half_to_float(HalfBits bits) {
        float wide;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
        return wide;
    }

    HalfBits float_to_half(float wide) {
        HalfBits bits;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
        return bits;
    }

    /* The larger or the smaller, and NaN if either is. */
    template <bool LARGER> float extreme(float a, float b) {
        if constexpr (ARCH < 80)
            a = (LARGER ? a > b : a < b) || a != a ? a : b;
        else if constexpr (LARGER)
            asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        else
            asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        return a;
    }

    /* Of memory that the kernel does not write, so the load may move past stores. */
    template <class T> T read_only(const T &from) {
        const auto as = [&](auto word) {
            word = __ldg((const decltype(word) *)&from);
            T value;
            memcpy(&value, &word, sizeof value);
            return value;
        };
        if constexpr (sizeof(T) == 16)
            return as(int4());
        else if constexpr (sizeof(T) == 8)
            return as(0LL);
        else if constexpr (sizeof(T) == 4)
            return as(0);
        else
            return from;
    }

    /* In one instruction. Left to itself, the compiler may store each element as it is computed. */
    template <class T> void write_whole(T * to, const T &value) {
        const auto as = [&](auto word) {
            memcpy(&word, &value, sizeof word);
            __stwb((decltype(word) *)to, word);
        };
        if constexpr (sizeof(T) == 16)
            as(int4());
        else if constexpr (sizeof(T) == 8)
            as(0LL);
        else if constexpr (sizeof(T) == 4)
            as(0);
        else
            *to = value;
    }

    /* A place in device memory, of which the compiler then knows nothing more. */
    template <class T> T *opaque(T * address) {
        auto bits = __cvta_generic_to_global(address);
        asm("" : "+l"(bits));
        return (T *)__cvta_global_to_generic(bits);
    }

    /* From Ampere on a copy needs no register and no wait, so a block's are all in flight. */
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

    /* Waits for this thread's copies. */
    void finish_copies() {
        if constexpr (ARCH >= 80) asm volatile("cp.async.wait_all;" ::: "memory");
    }
})

/* The C types that element.h's table may name. Its rows give Coded its cases. */
TGBLAS_SOURCE(tgblas_types_source, {
    using int8_t = signed char;
    using uint8_t = unsigned char;
    using int16_t = short;
    using uint16_t = unsigned short;
    using int32_t = int;
    using int64_t = long long;
    using uint32_t = unsigned;
    using uint64_t = unsigned long long;

    /* For __launch_bounds__, which ptxas ignores if it asks for more threads than a multiprocessor
     * holds. */
    constexpr int resident_blocks(int threads, int wanted) {
        return wanted * threads > RESIDENT_THREADS ? RESIDENT_THREADS / threads : wanted;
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

    template <int code> struct Coded;

    template <class A, class B> constexpr bool is_same = false;
    template <class A> constexpr bool is_same<A, A> = true;
    template <class T> constexpr bool is_complex = false;
    template <class R> constexpr bool is_complex<Complex<R>> = true;
    template <class T> constexpr bool is_16 = is_same<T, blas_half> || is_same<T, blas_bf16>;
})

TGBLAS_SOURCE(tgblas_conversions_source, {
    template <class T> T re(T a) { return a; }
    float re(blas_bf16 a) { return __uint_as_float(unsigned(a.bits) << 16); }
    float re(blas_half a) { return half_to_float(a.bits); }
    template <class T> auto im(T a) { return decltype(re(a))(0); }
    template <class R> R re(Complex<R> a) { return a.re; }
    template <class R> R im(Complex<R> a) { return a.im; }
    template <class T> using Real = decltype(re(T()));

    /* In the type that it is computed in. */
    template <class T> auto widen(T a) {
        if constexpr (is_16<T>)
            return re(a);
        else
            return a;
    }

    /* A double is cut to a float whose last bit says if anything was lost, so it rounds once. */
    template <class T> float to_odd(T a) { return float(a); }
    float to_odd(double a) {
        const float cut = __double2float_rz(a);
        return __uint_as_float(__float_as_uint(cut) | (cut != a));
    }

    unsigned short float_to_bf16(float a) {
        const unsigned bits = __float_as_uint(a);
        return a != a ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }

    template <class To, class From> To convert(From a) {
        if constexpr (is_same<To, From>)
            return a;
        else if constexpr (is_same<To, blas_half>)
            return {float_to_half(to_odd(re(a)))};
        else if constexpr (is_same<To, blas_bf16>)
            return {float_to_bf16(to_odd(re(a)))};
        else if constexpr (is_complex<To>)
            return {Real<To>(re(a)), Real<To>(im(a))};
        else
            return To(re(a));
    }
})

TGBLAS_SOURCE(tgblas_arithmetic_source, {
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

    /* A power of two that takes a number away from both ends of the range. */
    template <class R> R scale_for(Complex<R> a) {
        const R size = fabs(a.re) < fabs(a.im) ? fabs(a.im) : fabs(a.re);
        return size > EDGE<R> ? R(0.25) : size < 1 / EDGE<R> ? R(0x1p60) : R(1);
    }

    /* Smith's division, on numbers scaled so that its sums neither overflow nor lose bits. */
    template <class R> Complex<R> operator/(Complex<R> a, Complex<R> b) {
        if (b.im == 0) return a / b.re;
        const R infinity = __uint_as_float(0x7f800000);
        if (fabs(b.re) == infinity || fabs(b.im) == infinity) return a * R(0);
        if (fabs(b.re) < fabs(b.im)) {
            a = {a.im, -a.re};
            b = {b.im, -b.re};
        }
        const R of_a = scale_for(a), of_b = scale_for(b);
        a = a * of_a;
        b = b * of_b;
        const R ratio = b.im / b.re;
        return Complex<R>{a.re + a.im * ratio, a.im - a.re * ratio} / (b.re + b.im * ratio) *
               (of_b / of_a);
    }

    /* sum + a b, in fused multiply-adds only. */
    template <class T> T add_product(T sum, T a, T b) { return sum + a * b; }
    template <class R> Complex<R> add_product(Complex<R> sum, Complex<R> a, Complex<R> b) {
        return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
    }

    /* c = alpha sum + beta c. As in BLAS, what is multiplied by 0 does not count, even if it is
     * NaN. */
    template <class T> void update(T & c, T alpha, T sum, T beta) {
        const T product = is_zero(alpha) ? T() : alpha * sum;
        c = is_zero(beta) ? product : add_product(product, beta, c);
    }
})

TGBLAS_SOURCE(tgblas_shuffle_source, {
    constexpr unsigned ALL_LANES = ~0U;

    /* That of the lane whose number differs in the bits `by`. */
    template <class R> R shuffle_xor(R a, int by) { return __shfl_xor_sync(ALL_LANES, a, by); }
    template <class R> Complex<R> shuffle_xor(Complex<R> a, int by) {
        return {shuffle_xor(a.re, by), shuffle_xor(a.im, by)};
    }
})

/* For a kernel that checks what only the device can see, such as pivots. It follows
 * tgblas_error_flag_source. */
TGBLAS_SOURCE(tgblas_raise_error_source, {
    constexpr int COLUMN_BITS = 24; /* TGBLAS_COLUMN_BITS on the host */

    /* Returns whether this call's failure is the one that the host will report. */
    bool raise_error(tgblas_error_flag error_flag) {
        if (!error_flag.word) return false;
        const int64_t earlier = error_flag.word[0];
        if (!earlier) error_flag.word[0] = error_flag.source;
        return !earlier || earlier == error_flag.source;
    }

    /* The atomic crosses the bus, so a cached read skips it for most later matrices. */
    void raise_error_at(tgblas_error_flag error_flag, int64_t matrix, int column) {
        const int64_t place = matrix << COLUMN_BITS | column;
        if (raise_error(error_flag) && place < error_flag.word[1])
            atomicMin(error_flag.word + 1, place);
    }

    template <class T> void swap_values(T & a, T & b) {
        const T was = a;
        a = b;
        b = was;
    }
})

TGBLAS_SOURCE(tgblas_operands_source, {
    template <int I> using Operand = typename Coded<TYPES[I]>::Type;

    /* Neighbours that one instruction moves. */
    template <class T, int N> struct alignas(sizeof(T) * N) Pack { T at[N]; };

    struct Operands {
        tgblas_operand of[OPERANDS];

        /* The address of an element of operand I. See indices.h for a narrower Index. */
        template <int I, class Index = int64_t>
        Operand<I> *at(int64_t i, int64_t j, int64_t k) const {
            const int64_t *step = of[I].stride;
            return (Operand<I> *)of[I].data +
                   (Index(i) * Index(step[0]) + Index(j) * Index(step[1]) +
                    Index(k) * Index(step[2]));
        }

        /* An element as it is seen, given how it is stored. */
        template <int I> Operand<I> seen(Operand<I> stored) const {
            return conj_if(of[I].conjugated, stored);
        }

        /* Of an operand that has one value throughout matrix k. */
        template <int I> Operand<I> value(int64_t k = 0) const {
            const cuDoubleComplex given = {of[I].value.re, of[I].value.im};
            return of[I].data ? seen<I>(*at<I>(0, 0, k)) : convert<Operand<I>>(given);
        }
    };
})

#endif

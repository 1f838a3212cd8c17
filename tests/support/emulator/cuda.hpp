/* As much of CUDA C++ as the kernels use, for a CPU's compiler. It includes no library header,
 * because hundreds of kernels are compiled with it. */
#ifndef TESTS_ON_CPU_CUDA_HPP
#define TESTS_ON_CPU_CUDA_HPP

#include "grid.h"

static const cpu_thread *self;

#define __global__
#define __device__
#define __shared__ static /* one block runs at a time */
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__
#define threadIdx (self->thread)
#define blockIdx (self->block)
#define blockDim (self->block_size)

inline void __syncthreads() { self->meet_block(0); }
inline int __syncthreads_or(int vote) { return self->meet_block(vote); }
inline int __syncthreads_count(int vote) { return self->meet_block(vote); }
inline void __threadfence() {}

template <class T> T __shfl_down_sync(unsigned, T value, unsigned by) {
    static T lanes[CPU_WARP];
    const unsigned lane = self->place % CPU_WARP;
    lanes[lane] = value;
    self->meet_warp();
    if (lane + by < CPU_WARP) value = lanes[lane + by];
    self->meet_warp();
    return value;
}

template <class T> T __shfl_xor_sync(unsigned, T value, int by) {
    static T lanes[CPU_WARP];
    const unsigned lane = self->place % CPU_WARP;
    lanes[lane] = value;
    self->meet_warp();
    value = lanes[lane ^ by];
    self->meet_warp();
    return value;
}

template <class T> T __shfl_sync(unsigned, T value, int from, int width) {
    static T lanes[CPU_WARP];
    const unsigned lane = self->place % CPU_WARP;
    lanes[lane] = value;
    self->meet_warp();
    value = lanes[lane - lane % width + from];
    self->meet_warp();
    return value;
}

inline void __syncwarp() { self->meet_warp(); }

inline bool __any_sync(unsigned mask, bool vote) {
    for (unsigned by = CPU_WARP / 2; by > 0; by /= 2) vote |= __shfl_down_sync(mask, vote, by);
    return __shfl_sync(mask, vote, 0, CPU_WARP);
}

inline unsigned __reduce_max_sync(unsigned mask, unsigned value) {
    for (int by = CPU_WARP / 2; by > 0; by /= 2)
        if (const unsigned other = __shfl_xor_sync(mask, value, by); other > value) value = other;
    return value;
}

inline unsigned __ballot_sync(unsigned, bool vote) {
    static unsigned votes;
    const unsigned own = 1U << self->place % CPU_WARP;
    votes = vote ? votes | own : votes & ~own;
    self->meet_warp();
    const unsigned all = votes;
    self->meet_warp();
    return all;
}

inline unsigned atomicAdd(unsigned *counter, unsigned amount) {
    return (*counter += amount) - amount;
}

inline unsigned atomicInc(unsigned *counter, unsigned last) {
    const unsigned was = *counter;
    *counter = was >= last ? 0 : was + 1;
    return was;
}

template <class T> T min(T a, T b) { return a < b ? a : b; }
inline void atomicMin(long long *word, long long value) { *word = min(*word, value); }
inline void atomicMax(long long *word, long long value) { *word = *word < value ? value : *word; }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned __int128)a * b >> 64;
}

extern "C" float fmaf(float, float, float) noexcept;
#define UNARY(name)                                                                                \
    extern "C" float name##f(float) noexcept;                                                      \
    extern "C" double name(double) noexcept
#define BINARY(name)                                                                               \
    extern "C" float name##f(float, float) noexcept;                                               \
    extern "C" double name(double, double) noexcept
UNARY(fabs);
UNARY(sqrt);
UNARY(exp);
UNARY(expm1);
UNARY(log);
UNARY(log1p);
UNARY(log10);
UNARY(sin);
UNARY(cos);
UNARY(tan);
UNARY(sinh);
UNARY(cosh);
UNARY(tanh);
UNARY(erf);
UNARY(floor);
UNARY(ceil);
UNARY(round);
UNARY(asin);
UNARY(acos);
UNARY(atan);
UNARY(asinh);
UNARY(cbrt);
UNARY(exp2);
UNARY(log2);
#define __log2f log2f
#define __sinf sinf
#define __cosf cosf
#define sinpi(x) sin(3.141592653589793 * (x))
#define cospi(x) cos(3.141592653589793 * (x))
BINARY(atan2);
BINARY(hypot);
BINARY(fmod);
BINARY(copysign);
extern "C" double fma(double, double, double) noexcept;
inline float fma(float a, float b, float c) { return fmaf(a, b, c); }
inline float exp(float a) { return expf(a); }
inline float floor(float a) { return floorf(a); }
inline float frexp(float a, int *exponent) { return __builtin_frexpf(a, exponent); }
inline double frexp(double a, int *exponent) { return __builtin_frexp(a, exponent); }
inline float ldexp(float a, int exponent) { return __builtin_ldexpf(a, exponent); }
inline double ldexp(double a, int exponent) { return __builtin_ldexp(a, exponent); }

/* CUDA's pow can miss a result that is representable, so this one is an ulp too small. */
template <class R> R pow(R a, R b) {
    const R exact = R(__builtin_pow(a, b));
    return a == 1 || a == -1 || b == 0 ? exact
                                       : exact * (1 - R(sizeof(R) == 4 ? 0x1p-24 : 0x1p-53));
}
inline float sqrt(float a) { return sqrtf(a); }
template <class R> R rsqrt(R a) { return 1 / sqrt(a); }
/* Each of the low four nibbles of `select` picks one of the eight bytes. */
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned select) {
    const unsigned long long bytes = low | static_cast<unsigned long long>(high) << 32;
    unsigned word = 0;
    for (int b = 0; b < 4; b++)
        word |= unsigned(bytes >> 8 * (select >> 4 * b & 7) & 0xff) << 8 * b;
    return word;
}
inline float fmin(float a, float b) { return __builtin_fminf(a, b); }
inline float fmax(float a, float b) { return __builtin_fmaxf(a, b); }
inline double fmax(double a, double b) { return __builtin_fmax(a, b); }
inline void *memcpy(void *to, const void *from, unsigned long bytes) {
    return __builtin_memcpy(to, from, bytes);
}
inline float fabs(float a) { return __builtin_fabsf(a); }

inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double a) { return __builtin_bit_cast(long long, a); }
inline unsigned __float_as_uint(float a) { return __builtin_bit_cast(unsigned, a); }

inline float __double2float_rz(double a) {
    const float nearest = float(a);
    return __uint_as_float(__float_as_uint(nearest) - (fabs(double(nearest)) > fabs(a)));
}

/* In place of the assembly in common.h. */
extern "C" float half_to_float(unsigned short bits);
extern "C" unsigned short float_to_half(float wide);
constexpr bool HAS_FP8_CVT = false; /* so the tests reach the conversion for older GPUs */
template <int FRACTION> unsigned short cvt_to_fp8(float value);
inline void mma(double &c00, double &c01, double &c10, double &c11, double a0, double a1,
                double b) {
    static double a0s[CPU_WARP], a1s[CPU_WARP], bs[CPU_WARP];
    const unsigned lane = self->place % CPU_WARP, row = lane / 4, col = lane % 4 * 2;
    a0s[lane] = a0, a1s[lane] = a1, bs[lane] = b;
    self->meet_warp();
    for (unsigned l = 0; l < 4; l++) {
        c00 += a0s[4 * row + l] * bs[4 * col + l], c01 += a0s[4 * row + l] * bs[4 * col + 4 + l];
        c10 += a1s[4 * row + l] * bs[4 * col + l], c11 += a1s[4 * row + l] * bs[4 * col + 4 + l];
    }
    self->meet_warp();
}
template <class T> void write_whole(T *to, const T &value) { *to = value; }
template <class T, int COUNT> T *dynamic_shared_memory() {
    alignas(16) static T memory[COUNT];
    return memory;
}
template <class T> T *opaque(T *address) { return address; }
template <class T> T read_only(const T &from) { return from; }
template <class T> T __ldg(const T *from) {
    return *from;
} /* NOLINT(bugprone-reserved-identifier) */

/* A copy spoils its target when it starts, and arrives when the thread waits. */
static struct {
    struct {
        void *to;
        const void *from;
        unsigned bytes;
    } copies[256];
    unsigned count;
} in_flight[CPU_MOST_THREADS];

template <class T> void start_copy_if(bool wanted, T *shared, int index, const T *global) {
    if (!wanted) return;
    auto &own = in_flight[self->place];
    if (own.count == sizeof own.copies / sizeof *own.copies) __builtin_trap();
    own.copies[own.count++] = {shared + index, global, sizeof(T)};
    __builtin_memset(static_cast<void *>(shared + index), 0xff, sizeof(T));
}

template <class T>
void start_copy_or_zero_if(bool wanted, bool exists, T *shared, int index, const T *global) {
    static const T zero = {};
    start_copy_if(wanted, shared, index, exists ? global : &zero);
}

inline void finish_copies() {
    for (auto &own = in_flight[self->place]; own.count; own.count--) {
        const auto &copy = own.copies[own.count - 1];
        __builtin_memcpy(copy.to, copy.from, copy.bytes);
    }
}

template <bool LARGER> float extreme(float a, float b) {
    return (LARGER ? a > b : a < b) || a != a ? a : b;
}

/* Each argument is read with the type that the kernel gives it, so a sanitizer sees a mismatch. */
template <class T> const T &next_argument(const void **&addresses) {
    return *static_cast<const T *>(*addresses++);
}

template <class... Arguments> void call_with(void (*kernel)(Arguments...), const void **addresses) {
    struct InOrder { /* braces evaluate from left to right */
        InOrder(void (*call)(Arguments...), const Arguments &...arguments) { call(arguments...); }
    };
    InOrder{kernel, next_argument<Arguments>(addresses)...};
}

/* Follows the kernel's source. */
#define EXPORT_KERNEL                                                                              \
    extern "C" __attribute__((visibility("default"))) void run_thread(const cpu_thread *thread,    \
                                                                      const void **arguments) {    \
        self = thread;                                                                             \
        call_with(kernel, arguments);                                                              \
    }

#endif

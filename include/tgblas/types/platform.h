/* What tgblas needs of the compiler and the system beyond ISO C: attributes, builtins, atomics and
 * threads. This version is for gcc and clang, on Linux and on Windows with MinGW-w64. A port to
 * another compiler replaces this header. Other headers use only __restrict directly, and
 * ieee_begin.h and ieee_end.h have pragmas for gcc and clang, which other compilers skip. */
#ifndef TGBLAS_TYPES_PLATFORM_H
#define TGBLAS_TYPES_PLATFORM_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define TGBLAS_QUOTED(text) #text
#define TGBLAS_EXPANDED_AND_QUOTED(text) TGBLAS_QUOTED(text)

#ifdef __cplusplus
#define TGBLAS_C_LINKAGE extern "C"
#else
#define TGBLAS_C_LINKAGE extern
#endif

/* ---- Attributes ---- */

/* For large functions. Inlining them at every call would gain a few nanoseconds and multiply the
 * compile time. Without optimisation, `inline` is what keeps unused functions out of the object
 * file. */
#ifdef __OPTIMIZE__
#define TGBLAS_NOINLINE static __attribute__((noinline, unused))
#else
#define TGBLAS_NOINLINE static inline
#endif

/* For the shortest calls. Out of line they would copy scalars that were just written, which stalls
 * the CPU until the previous launch has left its store buffer. */
#ifdef __OPTIMIZE__
#define TGBLAS_ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define TGBLAS_ALWAYS_INLINE static inline
#endif

/* Like TGBLAS_NOINLINE, where a few nanoseconds do not matter. Cold code is optimised for size,
 * which compiles faster. No public call may reach a cold function unconditionally, or gcc treats
 * the user's code after the call as cold too. */
#define TGBLAS_COLD __attribute__((cold)) TGBLAS_NOINLINE

/* For a loop over elements that runs after a cold call, such as tgblas_workspace. gcc would
 * otherwise optimise it for size too. */
#define TGBLAS_HOT __attribute__((hot)) TGBLAS_NOINLINE

/* For a cold function whose argument number `position` is printf's format for those after it. To
 * MinGW's gcc, the plain name means Microsoft's printf, which lacks %zu. */
#ifdef __MINGW_PRINTF_FORMAT
#define TGBLAS_COLD_PRINTF(position)                                                               \
    __attribute__((format(__MINGW_PRINTF_FORMAT, position, position + 1), cold))
#else
#define TGBLAS_COLD_PRINTF(position) __attribute__((format(printf, position, position + 1), cold))
#endif

#define TGBLAS_ALIGNED(bytes) __attribute__((aligned(bytes)))

/* For a struct's member: naming it is a compile error with this message. gcc has that from 12 on.
 */
#if __has_attribute(__unavailable__)
#define TGBLAS_ERROR_IF_USED(message) __attribute__((__unavailable__(message)))
#endif

/* Ends a declaration with the C name to link it to. An assembler name is taken as it is, but Mach-O
 * starts every C symbol with an underscore. */
#define TGBLAS_SYMBOL(name) __asm__(TGBLAS_EXPANDED_AND_QUOTED(__USER_LABEL_PREFIX__) name)

/* Ends the declaration of a weak import, which is NULL if no library defines it. On Windows the
 * symbol is required. */
#ifdef _WIN32
#define TGBLAS_WEAK
#define TGBLAS_IS_LINKED(function) true
#else
#define TGBLAS_WEAK __attribute__((weak))
#define TGBLAS_IS_LINKED(function) (function != NULL)
#endif

/* Unrolls the loop that follows eight times. nvcc's front end does not know the pragma. */
#ifdef __CUDACC__
#define TGBLAS_UNROLL_8
#else
#define TGBLAS_UNROLL_8 _Pragma("GCC unroll 8")
#endif

/* ---- Types that not every compiler or language has ---- */

#define TGBLAS_TYPEOF __typeof__

__extension__ typedef float _Complex tgblas_c99_float;
__extension__ typedef double _Complex tgblas_c99_double;
/* Before version 13, g++ defines __FLT16_MANT_DIG__ on Arm, but has _Float16 only on x86. */
#if defined(__FLT16_MANT_DIG__) && !defined(__CUDACC__) &&                                         \
    (!defined(__cplusplus) || defined(__clang__) || __GNUC__ >= 13 || defined(__x86_64__))
__extension__ typedef _Float16 tgblas_float16;
#else
typedef struct {
    uint16_t bits;
} tgblas_float16;
#endif

/* ---- Builtins ---- */

/* ctz, clz and popcount of a uint64_t. For the first two, x must not be 0. */
#define TGBLAS_TRAILING_ZEROS(x) __builtin_ctzll(x)
#define TGBLAS_LEADING_ZEROS(x) __builtin_clzll(x)
#define TGBLAS_POPCOUNT(x) __builtin_popcountll(x)

/* These store the result in *to, and evaluate to whether it overflowed. */
#define TGBLAS_ADD_OVERFLOWS(a, b, to) __builtin_add_overflow(a, b, to)
#define TGBLAS_MUL_OVERFLOWS(a, b, to) __builtin_mul_overflow(a, b, to)

#define TGBLAS_UNLIKELY(condition) __builtin_expect(condition, 0)

/* For doubles, without <math.h> and libm, which a CUDA program need not have. */
#define TGBLAS_NAN __builtin_nan("")
#define TGBLAS_INFINITY __builtin_inf()
#define TGBLAS_FABS(x) __builtin_fabs(x)
#define TGBLAS_IS_NAN(x) __builtin_isnan(x)

/* The number of bytes from p to the end of its object, or SIZE_MAX if the compiler does not know. p
 * is not evaluated. */
#define TGBLAS_KNOWN_BYTES(p) __builtin_object_size(p, 0)

/* Makes the compiler assume that *p has been written. */
#define TGBLAS_ASSUME_WRITTEN(p) __asm__ volatile("" : : "r"(p) : "memory")

/* The floating-point control and status registers of x86-64, for fp_environment.h. */
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
#define TGBLAS_GET_MXCSR() __builtin_ia32_stmxcsr()
#define TGBLAS_SET_MXCSR(value) __builtin_ia32_ldmxcsr(value)
#define TGBLAS_GET_X87_CONTROL(variable) __asm__ volatile("fnstcw %0" : "=m"(variable))
#define TGBLAS_SET_X87_CONTROL(variable) __asm__ volatile("fldcw %0" : : "m"(variable))
#define TGBLAS_GET_X87_STATUS(variable) __asm__ volatile("fnstsw %0" : "=am"(variable))
#define TGBLAS_CLEAR_X87_FLAGS() __asm__ volatile("fnclex")
#endif

/* ---- Sequentially consistent atomics on plain integers. C's _Atomic is not C++17. ---- */

#define TGBLAS_ATOMIC_LOAD(p) __atomic_load_n(p, __ATOMIC_SEQ_CST)
#define TGBLAS_ATOMIC_STORE(p, value) __atomic_store_n(p, value, __ATOMIC_SEQ_CST)
#define TGBLAS_ATOMIC_EXCHANGE(p, value) __atomic_exchange_n(p, value, __ATOMIC_SEQ_CST)
#define TGBLAS_ATOMIC_FETCH_ADD(p, value) __atomic_fetch_add(p, value, __ATOMIC_SEQ_CST)
#define TGBLAS_ATOMIC_COMPARE_EXCHANGE(p, expected, value)                                         \
    __atomic_compare_exchange_n(p, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

/* ---- Threads ---- */

typedef pthread_t tgblas_thread;

/* Returns whether the thread started. A stack_bytes of 0 asks for the system's default. */
static inline bool tgblas_start_thread(tgblas_thread *thread, void *(*run)(void *), void *argument,
                                       size_t stack_bytes) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes)) return false;
    const bool started = !(stack_bytes && pthread_attr_setstacksize(&attributes, stack_bytes)) &&
                         !pthread_create(thread, &attributes, run, argument);
    (void)pthread_attr_destroy(&attributes);
    return started;
}

static inline void tgblas_join_thread(tgblas_thread thread) { (void)pthread_join(thread, NULL); }

/* Never 0. */
static inline uintptr_t tgblas_thread_id(void) { return (uintptr_t)pthread_self(); }

/* A mutex with one condition variable. */
typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
} tgblas_monitor;

static inline void tgblas_init_monitor(tgblas_monitor *m) {
    (void)pthread_mutex_init(&m->mutex, NULL);
    (void)pthread_cond_init(&m->condition, NULL);
}
static inline void tgblas_destroy_monitor(tgblas_monitor *m) {
    (void)pthread_cond_destroy(&m->condition);
    (void)pthread_mutex_destroy(&m->mutex);
}
static inline void tgblas_enter_monitor(tgblas_monitor *m) { (void)pthread_mutex_lock(&m->mutex); }
static inline void tgblas_leave_monitor(tgblas_monitor *m) {
    (void)pthread_mutex_unlock(&m->mutex);
}
static inline void tgblas_monitor_wait(tgblas_monitor *m) {
    (void)pthread_cond_wait(&m->condition, &m->mutex);
}
static inline void tgblas_monitor_notify_one(tgblas_monitor *m) {
    (void)pthread_cond_signal(&m->condition);
}

/* ---- The system ----
 *
 *     tgblas_subsecond_nanoseconds()    the nanoseconds within a clock's current second
 *     tgblas_allowed_cpus()             how many CPUs this thread may run on; mpirun and taskset
 *                                       allow fewer than all
 *     TGBLAS_KEEP_LOADED(name, major)   keeps a CUDA library that is loaded from being unloaded */
#ifdef _WIN32

static inline int64_t tgblas_subsecond_nanoseconds(void) {
    struct timespec now = {0, 0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now); /* msvcrt lacks timespec_get */
    return now.tv_nsec;
}

static inline int64_t tgblas_allowed_cpus(void) { return pthread_num_processors_np(); }

/* <windows.h> would put thousands of macros in the user's code. */
TGBLAS_C_LINKAGE void *tgblas_load_library(const char *file) TGBLAS_SYMBOL("LoadLibraryA");
#define TGBLAS_KEEP_LOADED(name, major)                                                            \
    ((void)tgblas_load_library(name "64_" TGBLAS_EXPANDED_AND_QUOTED(major) ".dll"))

#else

static inline int64_t tgblas_subsecond_nanoseconds(void) {
    struct timespec now = {0, 0};
    (void)timespec_get(&now, TIME_UTC);
    return now.tv_nsec;
}

/* <sched.h> declares this only with _GNU_SOURCE, which a header cannot ask for. */
TGBLAS_C_LINKAGE int tgblas_get_affinity(int thread, size_t bytes, void *mask)
    TGBLAS_SYMBOL("sched_getaffinity");

TGBLAS_COLD int64_t tgblas_allowed_cpus(void) {
    uint64_t mask[128] = {0};
    int64_t count = 0;
    if (tgblas_get_affinity(0, sizeof mask, mask)) return 1;
    for (size_t i = 0; i < sizeof mask / sizeof *mask; i++) count += TGBLAS_POPCOUNT(mask[i]);
    return count;
}

#ifdef TGBLAS_CUSOLVER
#include <dlfcn.h>

/* A weak reference, so that a glibc before 2.34 needs no -ldl. The CUDA runtime has loaded libdl.
 */
static __typeof__(dlopen) tgblas_dlopen __attribute__((weakref("dlopen"), unused));
#define TGBLAS_KEEP_LOADED(name, major)                                                            \
    ((void)(tgblas_dlopen && tgblas_dlopen("lib" name ".so." TGBLAS_EXPANDED_AND_QUOTED(major),    \
                                           RTLD_LAZY | RTLD_NOLOAD)))
#endif

#endif

#endif

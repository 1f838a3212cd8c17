/* Puts a problem's operands on the device, filled with random numbers, and makes their views. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include <complex.h>

#include "problem.h"

/* The random numbers that operands are copied from, in float and in double. Each operand starts at
 * a different offset, and one that is longer than the period repeats. */
typedef struct {
    blas_ctx *owner;
    int64_t period; /* in bytes */
    char *on_host[2], *on_device[2];
} random_pool;

random_pool make_pool(distribution drawn_from, int64_t period);
void free_pool(random_pool *pool);

/* On the host, the values that an operand starts with. */
const char *initial_values(const random_pool *pool, element_type type, operand_name name);

/* A context with device memory for one problem at a time. Each thread needs a fixture of its own.
 */
typedef struct {
    const random_pool *pool;
    blas_ctx *gpu;
    cublasHandle_t device_mode_handle; /* with FROM_CUDA_MALLOC: one in device pointer mode */
    char *data[OPERANDS];
    int64_t capacity[OPERANDS];
    char *scratch;
    char *host_buffer; /* with FROM_ARRAYS: room for an operand */
} fixture;

/* Small calls cost a little more on memory that the context did not allocate. */
typedef enum {
    FROM_ARRAYS,     /* each operand, and the scratch, gets an array as long as the pool's period */
    FROM_CUDA_MALLOC /* operands grow as needed, and the scratch holds one element */
} memory_source;

fixture open_fixture(const random_pool *pool, memory_source source);
void close_fixture(fixture *f);

typedef union {
    blas_view_float S;
    blas_view_double D;
    blas_view_cfloat C;
    blas_view_cdouble Z;
    blas_view(int) integers;
    blas_view_int64 indices;
} any_view;

/* Everything that a call needs, prepared in advance so that only the call is timed. */
struct job {
    problem p;
    fixture *fixture;
    blas_ctx *gpu;
    cublasHandle_t handle; /* the context's, unless the operation's `prepare` changes it */
    operand of[OPERANDS];
    char *data[OPERANDS];
    any_view views[OPERANDS];

    /* The triangle and the transposition that give cuBLAS the problem's layout. */
    cublasFillMode_t uplo;
    cublasOperation_t trans;

    /* alpha has modulus 1, so that repeated calls neither overflow nor decay to zero. */
    double complex alpha;
    double beta;

    union {
        float single;
        double twice;
        int64_t index;
    } host_result; /* of a reduction, if the problem says to_host */

    /* For against_cublas.h. `prepare` may change the first two. */
    int64_t terms;        /* in the longest sum, which bounds the rounding error; at first n */
    call_function *naive; /* optional: a slower way than the cuBLAS call */
    void *user;
};

/* The job takes over the fixture's memory until the next set_up. */
job set_up(fixture *f, const problem *p);

static inline timed_call tgblas_side(job *j) { return (timed_call){j->p.op->tgblas[j->p.type], j}; }
static inline timed_call cublas_side(job *j) { return (timed_call){j->p.op->cublas[j->p.type], j}; }

/* Copies `bytes` of the named operand's initial values to device memory. */
void fill_from_pool(const fixture *f, element_type type, operand_name name, char *to,
                    int64_t bytes);

/* x = A x overflows after a few repeats. If A is triangular, this replaces A by the identity plus
 * small random numbers, which take as long and keep x finite. */
void make_repeatable(const job *j);

#endif

/* The operations of the roofline sweep, and the least time that each can take. */
#ifndef BENCH_ROOFLINE_OPERATIONS_H
#define BENCH_ROOFLINE_OPERATIONS_H

#include "../../common/job.h"

/* On real types each is its symmetric or unconjugated counterpart. */
/* clang-format off */
typedef enum {
    GEMM, GEMV, HEMV, GERC, HER, HER2, HEMM, HERK, HER2K, TRMV, TRMM, GEAM, DGMM,
    DOTC, AXPY, SWAP, ROT, SCAL, NRM2,
    TRSV, TRSM, LU, CHOLESKY, SOLVE, INVERSE, LSTSQ,
    QR, EIGH, SVD, PINV, DET, SLOGDET
} routine;
/* clang-format on */

/* The sections of the heat map, and then the operations of ops/decompositions. Only BATCH has
 * cuBLAS calls, and those are for column-major. */
typedef enum { BATCH, VARIANT, TALL, BAND, SOLVER, DECOMPOSITION } family;

/* The operands that hold a decomposition, besides INFO.
 *
 *                  C                  ALPHA     B
 *     qr           Q                            R
 *     eigh         V                  w
 *     svd          U                  s         Vh
 *     pinv         the result
 *     det          the result
 *     slogdet      sign               logabs */

/* One row of the heat map. */
typedef struct {
    family family;
    routine routine;
    operation op;
} roofline_operation;

extern const roofline_operation roofline_operations[];
extern const int32_t roofline_operation_count;

const roofline_operation *operation_named(const char *name);

/* For a problem whose operation is part of a roofline_operation. */
const roofline_operation *entry_of(const problem *p);

/* The scalars that a job does not hold: alpha of her and herk, and rot's rotation. */
#define REAL_ALPHA (-1.0)
#define COSINE 0.6
#define SINE(j) (0.8 * (j)->alpha)

/* The size of the largest operand. */
int64_t largest_operand_bytes(const problem *p);

/* With as large a batch, or as large a k, as fits `bytes` in each operand. If not even one matrix
 * fits, count is 0. */
problem largest_problem(const roofline_operation *entry, element_type type, bool row_major,
                        int64_t n, int64_t bytes);

/* The most products that are summed for one element of the output. */
int64_t terms_of(const problem *p);

/* The two costs that set the roofline. */
double traffic_bytes(const problem *p);
double multiplications(const problem *p);

/* Seconds for a call on the solver job that was set up last, and that has run before. A solver
 * overwrites its input, which is restored before each call, outside the timed interval. The result
 * is the median of 15 calls, or of as few as one where they would take long. */
double time_solver(timed_call call, const job *j);

#endif

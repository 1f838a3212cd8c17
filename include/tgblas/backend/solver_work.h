/* The work of the solvers. A back end offers
 *
 *     tgblas_run_solver        (device, &work)                 a kernel of ours
 *     tgblas_device_factor        (device, &work, room, &bytes)   cuSOLVER, or LAPACK
 *     tgblas_device_check_factors (device, &work)
 *     tgblas_device_pivots        (device, &work)
 *
 * and may decline, as in work.h. */
#ifndef TGBLAS_BACKEND_SOLVER_WORK_H
#define TGBLAS_BACKEND_SOLVER_WORK_H

#include "work.h"

/* Substitution and Cholesky use the lower triangle. */
TGBLAS_SHARED(enum, tgblas_method,
              {TGBLAS_BY_SUBSTITUTION, TGBLAS_BY_LU, TGBLAS_BY_CHOLESKY, TGBLAS_BY_QR})

/* What is done, in this order.
 *   INVERTS      b starts as the identity
 *   FACTORS      a is factored, and for QR, b is multiplied by Q^H; otherwise a holds factors
 *   JUDGES       the first column that fails is found, as docs/solvers.md defines it. If there is
 *                one, b or a Cholesky factor becomes NaN. With FACTORS, the column is reported
 *   ZEROS_UPPER  a Cholesky factor gets zeros above its diagonal, or NaNs if it has failed
 *   KEEPS        the factors replace a, and the pivots are written
 *   SOLVES       b = alpha a^-1 b */
TGBLAS_SHARED(enum, tgblas_solver_stage,
              {TGBLAS_INVERTS = 1, TGBLAS_FACTORS = 2, TGBLAS_JUDGES = 4, TGBLAS_KEEPS = 8,
               TGBLAS_SOLVES = 16, TGBLAS_ZEROS_UPPER = 32})

/* a is m x n, and b is m x sides.
 *
 * tgblas_run_solver does all the stages at once, if the matrices fit a block. For LU or QR, it
 * can do a part that FACTORS and KEEPS at any size.
 *
 * tgblas_device_factor only FACTORS and KEEPS, in column-major operands. It does not write info.
 * Where a column is not finite, or Cholesky stops, it leaves a diagonal element that is not finite.
 * With no `room`, it sets `bytes` to how much it needs. Its QR is accurate enough for the rank test
 * up to the back end's TGBLAS_LIBRARY_QR_ROWS.
 *
 * tgblas_device_check_factors does JUDGES and ZEROS_UPPER at any size, once a holds the factors.
 * The other stages only say which call it is part of. */
typedef struct {
    tgblas_operand a, b, pivots, info, alpha;
    int64_t m, n, sides, count;
    tgblas_method method;
    int32_t stages;
    bool unit;

    /* With FACTORS, for a matrix that fails when info has no data. Without, for a bad pivot. */
    tgblas_error_flag error_flag;

    /* For a part of a larger matrix: the most rows and columns that any part has, so that all share
     * a kernel, and how many rows lie above this one, which its pivots count too. */
    int64_t tallest, widest, above;
} tgblas_solver_desc;

/* Whether JUDGES includes the rank test. Column j fails it if its diagonal element is at most
 *   for LU  8 eps times the sum of |l_jk| |u_kj| over k < j
 *   for QR  8 sqrt(min(m, 1024)) eps times the norm of a's column j */
static inline bool tgblas_tests_rank(const tgblas_solver_desc *work) {
    return work->stages & TGBLAS_FACTORS && work->stages & TGBLAS_SOLVES;
}

/* A Householder reflection or a complex division can overflow on a column near the top of the range
 * whose factors are finite. So a library gets such a column divided by this power of two. LU and QR
 * commute with that, and the factors' column is multiplied back. */
enum { TGBLAS_HEADROOM = 16 };

/* In each column of b, exchanges row i with row pivots(i) - 1, for i from `first` up to `end`. A
 * pivot that is not from 1 to n raises the alarm, and is passed over. With `from_zeros`, b holds
 * zeros, and ends as if it had held the identity. */
typedef struct {
    tgblas_operand b, pivots;
    int64_t n, first, end, columns, count;
    bool from_zeros;
    tgblas_error_flag error_flag;
} tgblas_pivots_work;
#define TGBLAS_NO_SUCH_ROW "a pivot names no row"

#endif

/* A batch of matrices for one decomposition, in host memory, and the check of its outputs. The
 * matrices of a batch are of different kinds, so each has rank-deficient and NaN neighbours.
 * Nothing here knows the back end. */
#ifndef TESTS_OPS_DECOMPOSITION_PROBLEM_H
#define TESTS_OPS_DECOMPOSITION_PROBLEM_H

#include "ops/solver/strided.h"
#include "support/random.h"

typedef enum { QR, EIGH, SVD, PINV } decomposition;

/* To save time, large problems use only the first few kinds. matrices.c describes them. */
/* clang-format off */
#define FOR_EACH_KIND(X)                                                                           \
    X(WELL_CONDITIONED) X(HAS_NAN) X(GRADED) X(RANK_ONE) X(NEAR_OVERFLOW) X(NEAR_UNDERFLOW)        \
    X(GRADED_COLUMNS) X(CLUSTERED) X(ALL_ZERO) X(ALL_ONES) X(HAS_INFINITY) X(REPEATED)             \
    X(HALF_RANK) X(ONE_LARGE) X(RANDOM) X(GRADED_ROWS) X(ZERO_COLUMNS) X(IDENTITY)                 \
    X(UNSORTED_DIAGONAL) X(TRIANGULAR) X(BIDIAGONAL) X(ZERO_DIAGONAL) X(GRADED_BIDIAGONAL)         \
    X(WILKINSON) X(NEARLY_DIAGONAL) X(SUBNORMAL) X(NAN_IN_LAST_ENTRY) X(VALUES_OVERFLOW)
/* clang-format on */
#define AS_ENUMERATOR(name) name,
typedef enum { FOR_EACH_KIND(AS_ENUMERATOR) KINDS } kind;

/* In the first two, every operand is contiguous. In the next two, the operands are padded and
 * misaligned and differ in order. In STRIDED no stride is 1, and the batches and the vector of
 * values run backwards. A is a conjugated view in the last two. */
typedef enum { BY_COLUMNS, BY_ROWS, MIXED, ADJOINT, STRIDED, ARRANGEMENTS } arrangement;

/* For eigh. The other triangle holds NaN or junk, and so do the diagonal's imaginary parts. */
typedef enum { UNMARKED, MARKED_UPPER, MARKED_LOWER, TRIANGLES } triangle;

/* The left factor is Q, V, U or the pseudo-inverse. The right factor is R or Vh. */
typedef enum { ALL_OUTPUTS, NO_LEFT, NO_RIGHT, VALUES_ONLY } outputs;

typedef enum { DEVICE_INFO, HOST_INFO, NULL_INFO } info_argument;

typedef struct {
    int64_t m, n, count; /* eigh's matrices are n×n, whatever m is */
    int64_t kinds;       /* matrix i is of kind (first_kind + i) % kinds */
    arrangement arrangement;
    triangle triangle;
    outputs outputs;
    info_argument info_argument;
    bool shared;       /* one A serves the batch */
    bool default_rtol; /* in place of RTOL */

    decomposition call;
    number_type type;
    int64_t first_kind;

    /* lay_out_operands fills in the rest. An output that the call lacks has no rows. */
    block A, left, values, right, info;
    size_t bytes;
    unsigned char *before, *after;
    unsigned char *matrices; /* what A stands for: whole, contiguous and column-major */
    double *spectra;         /* each matrix's prescribed values in descending order, or NaN */
} problem;

/* Far above rounding error, so that the rank of the pseudo-inverse is beyond doubt. */
#define RTOL 0.01

static inline int64_t min_size(const problem *p) { return smaller(p->m, p->n); }
static inline int64_t max_size(const problem *p) { return larger(p->m, p->n); }
static inline int64_t index_of_a(const problem *p, int64_t item) { return p->shared ? 0 : item; }

static inline bool has_left(const problem *p) {
    return p->outputs == ALL_OUTPUTS || p->outputs == NO_RIGHT;
}

static inline bool has_right(const problem *p) {
    return (p->call == QR || p->call == SVD) &&
           (p->outputs == ALL_OUTPUTS || p->outputs == NO_LEFT);
}

static inline bool has_values(const problem *p) { return p->call == EIGH || p->call == SVD; }
static inline bool is_conjugated(const problem *p) { return p->arrangement >= ADJOINT; }
static inline number_type real_type(number_type type) { return is_wide(type) ? TYPE_D : TYPE_S; }

static inline strided_matrix matrix_a(const problem *p, int64_t item) {
    const block all = {0, p->m, p->n, p->A.count, 1, p->m, p->m * p->n};
    return item_of(p->type, p->matrices, &all, index_of_a(p, item));
}

/* matrices.c */
kind kind_of(const problem *p, int64_t item);
const char *name_of_kind(kind k);
bool must_fail(const problem *p, int64_t item);
void make_matrix(const problem *p, int64_t item); /* in p->matrices and p->spectra */

/* memory.c */
void lay_out_operands(problem *p);
void release_operands(problem *p);
/* The first byte that changed but is no output, or -1. Overwrites p->before. */
int64_t first_stray_write(const problem *p);

/* lapack.c: the eigenvalues, singular values or diagonal of R, in LAPACK's order. Free them. */
long double *values_by_lapack(decomposition call, const strided_matrix *a);

/* ratios.c: prints each fault after `description`, and returns how many matrices have one. */
int64_t check_outputs(const problem *p, const char *description);
void print_worst_ratios(void);

#endif

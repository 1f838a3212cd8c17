/* The size, memory traffic and arithmetic of a point of the roofline sweep. See operations.h. */
#include "operations.h"

int64_t largest_operand_bytes(const problem *p) {
    int64_t largest = 1;
    for (operand_name name = A; name < OPERANDS; name++) {
        const operand o = operand_of(p, name);
        if (o.bytes > largest) largest = o.bytes;
    }
    return largest;
}

problem largest_problem(const roofline_operation *entry, element_type type, bool row_major,
                        int64_t n, int64_t bytes) {
    const bool is_long = entry->family == TALL || entry->family == BAND;
    problem p = {&entry->op, type, n, .k = is_long, .count = 1, .row_major = row_major};
    if (is_long) p.k = bytes / operand_of(&p, A).bytes;
    const int64_t largest = largest_operand_bytes(&p);
    p.count = is_long ? p.k >= n && largest <= bytes : bytes / largest;
    return p;
}

int64_t terms_of(const problem *p) {
    const operand a = operand_of(p, A);
    if (a.flags & BANDED) return a.flags & HERMITIAN ? 2 * a.rows - 1 : a.rows;
    const int64_t inner = a.flags & ADJOINT ? a.rows : a.cols;
    switch (entry_of(p)->routine) {
    case SWAP: return 0;
    case DGMM:
    case SCAL: return 1;
    case GEAM:
    case ROT: return 2;
    case DOTC:
    case NRM2: return a.rows;
    case HER2:
    case HER2K: return 2 * inner;
    default: return inner;
    }
}

double traffic_bytes(const problem *p) {
    if (entry_of(p)->routine != LSTSQ) return least_traffic(p);
    /* Only the top n rows of the right-hand side have to be written. */
    const operand c = operand_of(p, C);
    return least_traffic(p) - (double)c.bytes * (1 - (double)p->n / (double)c.rows);
}

/* The leading terms of LAPACK's operation counts, for one m x n matrix. For eigh and the SVD
 * they cover the Householder reductions and forming their vectors, but not the iteration. */
static double solver_multiplications(routine solver, double m, double n) {
    switch (solver) {
    case TRSV: return n * n / 2;
    case TRSM: return n * n * n / 2;
    case DET:
    case SLOGDET:
    case LU: return n * n * n / 3;
    case CHOLESKY: return n * n * n / 6;
    case SOLVE: return n * n * n / 3 + n * n;
    case INVERSE: return n * n * n;
    case QR: return 2 * m * n * n - 2 * n * n * n / 3;
    case EIGH: return 4 * n * n * n / 3;
    case SVD: return 2 * m * n * n + 2 * n * n * n / 3;
    case PINV: return 3 * m * n * n + 2 * n * n * n / 3;
    default: return m * n * n - n * n * n / 3 + 2 * m * n - n * n / 2;
    }
}

double multiplications(const problem *p) {
    const operand a = operand_of(p, A), c = operand_of(p, C);
    if (entry_of(p)->family >= SOLVER)
        return (double)p->count *
               solver_multiplications(entry_of(p)->routine, (double)a.rows, (double)p->n);
    const int64_t outputs = c.rows * c.cols * p->count * (a.flags & OUT ? 2 : 1);
    return (double)(outputs * terms_of(p)) * filled_fraction(&c) *
           (a.flags & TRIANGULAR ? filled_fraction(&a) : 1);
}

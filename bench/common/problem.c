/* Shapes, strides and traffic of a problem's operands. See problem.h. */
#include "problem.h"

#include <math.h>

static bool is_triangle(int32_t flags) {
    return flags & (HERMITIAN | TRIANGULAR) && !(flags & BANDED);
}

static int64_t length_of(const problem *p, extent e) {
    return (int64_t[]){0, 1, 2, p->n, (p->n + 1) / 2, (3 * p->n + 3) / 4, 2 * p->n, p->k}[e];
}

static bool has_only_vectors(const operation *op) {
    for (operand_name name = A; name < OPERANDS; name++)
        if (op->shapes[name].cols > ONE) return false;
    return true;
}

result result_for(const problem *p) {
    static const char *const layouts[][2] = {{"col-major", "row-major"},
                                             {"upper col-major", "upper row-major"}};
    result r = {p->op->name, (const char *[]){"S", "D", "C", "Z"}[p->type], .n = p->n, .k = p->k,
                .count = p->count};
    if (p->count || !has_only_vectors(p->op)) r.variant = layouts[p->upper][p->row_major];
    if (p->to_host) r.variant = "to-host";
    return r;
}

operand operand_of(const problem *p, operand_name name) {
    const shape s = p->op->shapes[name];
    operand o = {.rows = length_of(p, s.rows), .cols = length_of(p, s.cols), .flags = s.flags};
    o.count = s.flags & SHARED || !p->count ? 1 : p->count;
    o.parts = s.flags & (REAL | INTEGER | INDEX) ? 1 : parts_of(p->type);
    const int64_t ld = (p->row_major ? o.cols : o.rows) + (s.flags & PADDED ? 1 : 0);
    o.row_stride = p->row_major ? ld : 1;
    o.col_stride = p->row_major ? 1 : ld;
    o.batch_stride = ld * (p->row_major ? o.rows : o.cols);
    const int64_t size = s.flags & INTEGER ? (int64_t)sizeof(int)
                         : s.flags & INDEX ? (int64_t)sizeof(int64_t)
                                           : real_bytes(p->type);
    o.bytes = o.batch_stride * o.count * o.parts * size;
    if (p->row_major && has_only_vectors(p->op)) o.row_stride = o.count, o.batch_stride = 1;
    if (s.flags & SHARED) o.batch_stride = 0;
    if (s.flags & BANDED) {
        o.ku = s.flags & HERMITIAN ? 0 : o.rows / 2;
        o.kl = o.rows - 1 - o.ku;
    }
    return o;
}

double filled_fraction(const operand *o) {
    return is_triangle(o->flags) ? (double)(o->rows + 1) / (double)(2 * o->rows) : 1;
}

/* Memory moves in sectors of 32 bytes. So padding of one element counts as traffic, and so does the
 * whole square of a small triangle. */
double least_traffic(const problem *p) {
    const int64_t small_triangle = 32;
    double bytes = 0;
    for (operand_name name = A; name < OPERANDS; name++) {
        const operand o = operand_of(p, name);
        const double passes = (o.flags & IN_OUT) == IN_OUT ? 2 : 1;
        bytes += passes * (double)o.bytes * (o.rows > small_triangle ? filled_fraction(&o) : 1);
    }
    return bytes;
}

double dominant_diagonal(const problem *p) { return 10 + ceil(3 * sqrt((double)p->n)); }

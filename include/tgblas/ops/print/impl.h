/* blas_print. It downloads the elements one by one: there are at most 1000, and so no layout needs
 * a kernel or workspace. */
#ifndef TGBLAS_OPS_PRINT_IMPL_H
#define TGBLAS_OPS_PRINT_IMPL_H

#include <errno.h>

#include "../../view/checks.h"
#include "api.h"

/* As in NumPy: past this many elements, each axis shows only this many at either end. */
enum { TGBLAS_PRINTED_WHOLE = 1000, TGBLAS_PRINTED_EDGE = 3 };

typedef struct {
    int64_t shown, skipped;
} tgblas_printed_axis;

typedef struct {
    tgblas_printed_axis rows, cols, items;
} tgblas_printed_shape;

typedef struct {
    char text[32];
} tgblas_cell;

static inline tgblas_printed_axis tgblas_printed_axis_of(const tgblas_view *v, int64_t size) {
    const bool whole = v->rows * v->cols * v->count <= TGBLAS_PRINTED_WHOLE;
    const int64_t shown = whole ? size : tgblas_min(size, INT64_C(2) * TGBLAS_PRINTED_EDGE);
    const tgblas_printed_axis axis = {shown, size - shown};
    return axis;
}

/* The index of the n-th row, column or matrix that is shown. */
static inline int64_t tgblas_printed_index(tgblas_printed_axis axis, int64_t n) {
    return n < TGBLAS_PRINTED_EDGE ? n : n + axis.skipped;
}

static inline bool tgblas_follows_gap(tgblas_printed_axis axis, int64_t n) {
    return axis.skipped && n == TGBLAS_PRINTED_EDGE;
}

/* Takes the result of fprintf or fflush. */
static inline void tgblas_note_write(tgblas_call *call, int result) {
    if (result < 0)
        TGBLAS_FAIL(call, CUBLAS_STATUS_EXECUTION_FAILED, "cannot write to the file: %s",
                    strerror(errno));
}
#define TGBLAS_WRITE(call, file, ...) tgblas_note_write(call, fprintf(file, __VA_ARGS__))

/* A NaN's sign means nothing, and differs between the back ends. */
static inline double tgblas_printable(double x) { return TGBLAS_IS_NAN(x) ? TGBLAS_FABS(x) : x; }

/* The text of one element. Outside a triangle or a band it is ".", and nothing is read. */
static inline tgblas_cell tgblas_fetch_cell(tgblas_call *call, const tgblas_view *v, int64_t i,
                                            int64_t j, int64_t k) {
    tgblas_cell cell = {"."};
    if (i != j && v->flags & (i < j ? TGBLAS_LOWER : TGBLAS_UPPER)) return cell;
    if (v->flags & TGBLAS_BANDED && (i - j > v->tgblas_below || j - i > v->tgblas_above))
        return cell;
    cell.text[0] = '1';
    if (i == j && v->flags & TGBLAS_UNIT) return cell;

    union {
        cuDoubleComplex widest;
        int64_t int64;
        int int32;
        int16_t int16;
    } bits = {{0, 0}};
    const int64_t index = i * v->row_stride + j * v->col_stride + k * v->batch_stride;
    tgblas_transfer_bytes(call, false, &bits, tgblas_at(v->type, v->data, index),
                          (size_t)tgblas_size_of(v->type));
    if (v->type & TGBLAS_INTEGER_TYPES) {
        (void)snprintf(cell.text, sizeof cell.text, "%" PRId64,
                       tgblas_load_integer(v->type, &bits));
        return cell;
    }
    const tgblas_number x = tgblas_load(v->type, &bits, 0);
    const double re = tgblas_printable(x.re),
                 im = tgblas_printable(v->flags & TGBLAS_CONJUGATED ? -x.im : x.im);
    if (tgblas_is_complex(v->type))
        (void)snprintf(cell.text, sizeof cell.text, "%.7g%+.7gi", re, im);
    else
        (void)snprintf(cell.text, sizeof cell.text, "%.7g", re);
    return cell;
}

/* Matrix by matrix and row by row. Returns the greatest width. */
static inline int tgblas_fetch_cells(tgblas_call *call, const tgblas_view *v,
                                     tgblas_printed_shape shape, tgblas_cell *cell) {
    int64_t width = 0;
    for (int64_t k = 0; k < shape.items.shown; k++)
        for (int64_t i = 0; i < shape.rows.shown; i++)
            for (int64_t j = 0; j < shape.cols.shown; j++, cell++) {
                *cell = tgblas_fetch_cell(call, v, tgblas_printed_index(shape.rows, i),
                                          tgblas_printed_index(shape.cols, j),
                                          tgblas_printed_index(shape.items, k));
                width = tgblas_max(width, (int64_t)strlen(cell->text));
            }
    return (int)width;
}

#define TGBLAS_NAME_IF(wanted, type, T, ...) (wanted) == type ? #T:

static inline void tgblas_write_heading(tgblas_call *call, FILE *file, const tgblas_view *v) {
    const char *const type = TGBLAS_ELEMENTS(TGBLAS_NAME_IF, v->type) "";
    TGBLAS_WRITE(call, file, "%s " TGBLAS_SHAPE_FORMAT, type, v->rows, v->cols);
    if (v->count != 1) TGBLAS_WRITE(call, file, ", batch of %" PRId64, v->count);
    if (v->flags & TGBLAS_CONJUGATED) TGBLAS_WRITE(call, file, ", conjugated");
    if (v->flags & TGBLAS_BANDED) TGBLAS_WRITE(call, file, ", banded");
    if (v->flags & TGBLAS_LOWER) TGBLAS_WRITE(call, file, ", lower triangle");
    if (v->flags & TGBLAS_UPPER) TGBLAS_WRITE(call, file, ", upper triangle");
    if (v->flags & TGBLAS_UNIT) TGBLAS_WRITE(call, file, ", unit diagonal");
    TGBLAS_WRITE(call, file, "\n");
}

static inline void tgblas_write_cells(tgblas_call *call, FILE *file, tgblas_printed_shape shape,
                                      const tgblas_cell *cell, int width) {
    for (int64_t k = 0; k < shape.items.shown; k++) {
        if (tgblas_follows_gap(shape.items, k)) TGBLAS_WRITE(call, file, "...\n");
        if (shape.items.shown > 1)
            TGBLAS_WRITE(call, file, "item %" PRId64 "\n", tgblas_printed_index(shape.items, k));
        for (int64_t i = 0; i < shape.rows.shown; i++) {
            if (tgblas_follows_gap(shape.rows, i)) TGBLAS_WRITE(call, file, " ...\n");
            for (int64_t j = 0; j < shape.cols.shown; j++, cell++)
                TGBLAS_WRITE(call, file, "%s %*s", tgblas_follows_gap(shape.cols, j) ? " ..." : "",
                             width, cell->text);
            TGBLAS_WRITE(call, file, "\n");
        }
    }
}

TGBLAS_API cublasStatus_t tgblas_print(tgblas_caller caller, FILE *file, tgblas_ref ref) {
    const tgblas_view v = tgblas_view_of(ref);
    tgblas_view checked = v; /* printing takes any flags on any shape */
    checked.flags &= TGBLAS_BANDED | TGBLAS_BAND_TRANSPOSED;
    tgblas_call call;
    tgblas_start(&call, caller, "blas_print", v.type);
    if (!file) TGBLAS_REFUSE(&call, "file is NULL");
    tgblas_input(&call, "A", &checked, TGBLAS_MAY_BE_BANDED);
    tgblas_will_return_result(&call);
    tgblas_wait(&call);
    if (!tgblas_ok(&call)) return tgblas_end(&call);

    const tgblas_printed_shape shape = {tgblas_printed_axis_of(&v, v.rows),
                                        tgblas_printed_axis_of(&v, v.cols),
                                        tgblas_printed_axis_of(&v, v.count)};
    tgblas_cell *cells = NULL;
    if (!tgblas_is_empty(&v))
        cells = (tgblas_cell *)tgblas_host_buffer(&call, TGBLAS_PRINTED_WHOLE * sizeof *cells);
    const int width = cells ? tgblas_fetch_cells(&call, &v, shape, cells) : 0;
    if (tgblas_ok(&call)) {
        tgblas_write_heading(&call, file, &v);
        if (cells) tgblas_write_cells(&call, file, shape, cells, width);
        tgblas_note_write(&call, fflush(file));
    }
    free(cells);
    return tgblas_end(&call);
}

#endif

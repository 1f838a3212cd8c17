/* Distributed matrices. Square blocks are dealt out in turn, down and across the grid from its
 * first process, and each process keeps its own together as one column-major matrix. */
#ifndef TGBLAS_MP_ARRAY_H
#define TGBLAS_MP_ARRAY_H

#include "../checked/steps/copy.h"
#include "../view/checks.h"
#include "grid.h"

enum { TGBLAS_USUAL_BLOCK = 1024 };

/* How a matrix was last sized. All zeros: it has not been. */
typedef struct {
    int64_t rows, cols, block;
    int64_t serial; /* which of the grid's resizes that was */
    tgblas_seat seat;
    tgblas_allocation_handle memory;
} tgblas_layout;

/* All are laid out alike, so the functions below work on a copy as a tgblas_mp_array. */
#define TGBLAS_MP_STRUCT(name, view, DEFAULT)                                                      \
    typedef struct name {                                                                          \
        int64_t rows DEFAULT, cols DEFAULT, block DEFAULT;                                         \
        view local DEFAULT;                                                                        \
        tgblas_layout tgblas_sized DEFAULT;                                                        \
    } name;
#define TGBLAS_DEFINE_MP_ARRAY(_, type, T, suffix, ...)                                            \
    TGBLAS_MP_STRUCT(tgblas_mp_array_##suffix, blas_view_##suffix, TGBLAS_ZERO_BY_DEFAULT)
TGBLAS_ELEMENTS(TGBLAS_DEFINE_MP_ARRAY, )
TGBLAS_MP_STRUCT(tgblas_mp_array, tgblas_anchored_view, )

/* How many of the first n rows fall to the grid's row `at` of `of`. Likewise for columns. */
static inline int64_t tgblas_dealt(int64_t n, int64_t block, int32_t at, int32_t of) {
    if (!n) return 0;
    const int64_t round = block * of;
    return n / round * block + tgblas_min(tgblas_max(n % round - at * block, 0), block);
}

/* Which row of the whole its row i is. */
static inline int64_t tgblas_global(int64_t i, int64_t block, int32_t at, int32_t of) {
    return (i / block * of + at) * block + i % block;
}

/* The part that falls to a seat. */
static inline tgblas_view tgblas_part_at(tgblas_type type, const tgblas_layout *m, tgblas_seat p,
                                         const void *data) {
    tgblas_view part = tgblas_matrix(type, (uintptr_t)data, BLAS_COL_MAJOR,
                                     tgblas_dealt(m->rows, m->block, p.row, p.rows),
                                     tgblas_dealt(m->cols, m->block, p.col, p.cols), 0);
    part.memory = m->memory;
    return part;
}

static inline tgblas_view tgblas_own_part(tgblas_type type, const tgblas_layout *m) {
    return tgblas_part_at(type, m, m->seat, tgblas_allocation_of(m->memory).data);
}

static inline bool tgblas_has_same_distribution(const tgblas_layout *a, const tgblas_layout *b) {
    return a->block == b->block && !memcmp(&a->seat, &b->seat, sizeof a->seat);
}

static inline tgblas_mp_array tgblas_read_array(tgblas_call *call, const char *name,
                                                const void *array) {
    tgblas_mp_array x;
    memset(&x, 0, sizeof x);
    if (array) memcpy(&x, array, sizeof x);
    if (!array) TGBLAS_REFUSE(call, "the pointer to %s is NULL", name);
    tgblas_check_allocation_handle(call, name, x.tgblas_sized.memory);
    return x;
}

/* The layout of a matrix that is fit to use on the grid. */
TGBLAS_NOINLINE tgblas_layout tgblas_layout_on(tgblas_call *call, const blas_grid *grid,
                                               const char *name, const void *array) {
    const tgblas_mp_array x = tgblas_read_array(call, name, array);
    const tgblas_layout m = x.tgblas_sized;
    if (x.rows != m.rows || x.cols != m.cols || (m.block && x.block != m.block))
        TGBLAS_REFUSE(call,
                      "%s's .rows, .cols or .block was assigned; blas_mp_resize must follow that",
                      name);
    if (call->status || !m.block) return m;
    if (memcmp(&m.seat, &grid->seat, sizeof m.seat) != 0)
        TGBLAS_REFUSE(call, "%s was sized on another grid", name);
    const tgblas_view part = tgblas_own_part(call->type, &m);
    tgblas_view local;
    memcpy(&local, &x.local, sizeof local);
    if (local.flags || !tgblas_is_identical(&local, &part))
        TGBLAS_REFUSE(call, "%s's .local was assigned; copy into it with blas_mat_copy", name);
    return m;
}

/* The same, where all processes must name the same matrix. */
static inline tgblas_layout tgblas_mp_operand(tgblas_collective *all, const char *name,
                                              const void *array) {
    const tgblas_layout m = tgblas_layout_on(&all->call, all->grid, name, array);
    tgblas_share(all, name, &m, offsetof(tgblas_layout, seat));
    return m;
}

/* New memory for this process's part of m, with the elements that `old` has too, and zeros. With
 * the same block and grid, an element keeps its row and column within its part.
 *
 * A process that owns nothing still gets one element: cuBLASMp takes NULL for C only if beta is 0.
 */
static inline tgblas_allocation_handle
tgblas_resized_part(tgblas_call *call, const tgblas_layout *m, const tgblas_layout *old) {
    if (!m->rows || !m->cols) return tgblas_no_ticket();
    const tgblas_view size = tgblas_part_at(call->type, m, m->seat, m); /* for its size alone */
    if (size.fault)
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED,
                    "its part of " TGBLAS_SHAPE_FORMAT " is past any memory", m->rows, m->cols);
    const tgblas_memory_request request = {
        TGBLAS_FOR_ARRAY,
        tgblas_is_empty(&size) ? (size_t)tgblas_size_of(call->type) : tgblas_bytes_of(&size), 0,
        tgblas_allocation_of(old->memory).capacity, true};
    const tgblas_allocation_handle memory = tgblas_allocate(call, request);
    if (call->status || !tgblas_has_same_distribution(m, old)) return memory;
    const tgblas_view from = tgblas_own_part(call->type, old),
                      to =
                          tgblas_part_at(call->type, m, m->seat, tgblas_allocation_of(memory).data);
    const int64_t rows = tgblas_min(from.rows, to.rows), cols = tgblas_min(from.cols, to.cols);
    const tgblas_view source = tgblas_submatrix(from, 0, 0, rows, cols),
                      target = tgblas_submatrix(to, 0, 0, rows, cols);
    tgblas_copy_view(call, &source, &target);
    return memory;
}

/* The old memory is held until all processes have the new, so a failure leaves A as it was. */
TGBLAS_NOINLINE cublasStatus_t tgblas_mp_resize(blas_grid *grid, const char *site, tgblas_type type,
                                                void *array, const char *name, int64_t rows,
                                                int64_t cols) {
    tgblas_collective all;
    tgblas_call *call = &all.call;
    tgblas_start_collective(&all, grid, site, name, type);
    tgblas_mp_array x = tgblas_read_array(call, "A", array);
    const int64_t block = x.block ? x.block : (int64_t)TGBLAS_USUAL_BLOCK;
    if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX)
        TGBLAS_REFUSE(call, "the shape is " TGBLAS_SHAPE_FORMAT ", but sizes go from 0 to %d", rows,
                      cols, INT32_MAX);
    if (block < 0 || block > INT32_MAX)
        TGBLAS_REFUSE(call,
                      ".block is %" PRId64 ", but it goes from 1 to %d, or is 0 for the default",
                      block, INT32_MAX);
    TGBLAS_SHARE(&all, rows);
    TGBLAS_SHARE(&all, cols);
    tgblas_share(&all, ".block", &block, sizeof block);
    if (!tgblas_agree(&all)) return tgblas_end_collective(&all);

    tgblas_layout old = x.tgblas_sized;
    tgblas_layout m = {rows, cols, block, ++grid->resizes, grid->seat, old.memory};
    const bool changes =
        rows != old.rows || cols != old.cols || !tgblas_has_same_distribution(&m, &old);
    if (changes) m.memory = tgblas_resized_part(call, &m, &old);
    const bool agreed = tgblas_agree(&all);
    if (changes) (void)tgblas_release(call->ctx, agreed ? &old.memory : &m.memory);
    if (agreed) {
        const tgblas_view local = tgblas_own_part(type, &m);
        memcpy(&x.local, &local, sizeof local);
        x.rows = rows, x.cols = cols, x.block = block, x.tgblas_sized = m;
        memcpy(array, &x, sizeof x);
    }
    return tgblas_end_collective(&all);
}

TGBLAS_NOINLINE int64_t tgblas_mp_index(blas_grid *grid, const char *site, tgblas_type type,
                                        const void *array, bool of_row, int64_t i) {
    tgblas_call call;
    tgblas_start(&call, tgblas_from(grid ? grid->ctx : NULL, site),
                 of_row ? "blas_mp_row" : "blas_mp_col", type);
    if (grid && grid->creation.status)
        TGBLAS_FAIL(&call, grid->creation.status, "%s", grid->creation.message);
    const tgblas_layout m = tgblas_layout_on(&call, grid, "A", array);
    const int32_t at = of_row ? m.seat.row : m.seat.col, of = of_row ? m.seat.rows : m.seat.cols;
    const int64_t held = tgblas_dealt(of_row ? m.rows : m.cols, m.block, at, of);
    if (i < 0 || i >= held)
        TGBLAS_REFUSE(&call, "the index is %" PRId64 ", but A.local.%s is %" PRId64, i,
                      of_row ? "rows" : "cols", held);
    return tgblas_end(&call) ? -1 : tgblas_global(i, m.block, at, of);
}

#endif

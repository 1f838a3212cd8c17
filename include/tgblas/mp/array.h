/* Distributed matrices, in ScaLAPACK's 2-D block-cyclic layout. Square blocks are assigned to the
 * processes cyclically, starting at process (0, 0). Each process stores its blocks as one
 * column-major local matrix. */
#ifndef TGBLAS_MP_ARRAY_H
#define TGBLAS_MP_ARRAY_H

#include "../ops/elementwise/copy.h"
#include "../view/checks.h"
#include "grid.h"

enum { TGBLAS_DEFAULT_BLOCK_SIZE = 1024 };

/* The layout that blas_mp_resize last gave a matrix, or all zeros. */
typedef struct {
    int64_t rows, cols, block;
    int64_t serial; /* numbers the grid's resizes, and so identifies the matrix across processes */
    tgblas_grid_coords coords;
    tgblas_allocation_handle memory;
} tgblas_mp_layout;

/* Matrices of all types have this layout, so the implementation works on a copy as a
 * tgblas_mp_array. */
#define TGBLAS_MP_STRUCT(name, view, DEFAULT)                                                      \
    typedef struct name {                                                                          \
        int64_t rows DEFAULT, cols DEFAULT, block DEFAULT;                                         \
        view local DEFAULT;                                                                        \
        tgblas_mp_layout tgblas_sized DEFAULT;                                                     \
    } name;
#define TGBLAS_DEFINE_MP_ARRAY(_, type, T, suffix, ...)                                            \
    TGBLAS_MP_STRUCT(tgblas_mp_array_##suffix, blas_view_##suffix, TGBLAS_ZERO_BY_DEFAULT)
TGBLAS_ELEMENTS(TGBLAS_DEFINE_MP_ARRAY, )
TGBLAS_MP_STRUCT(tgblas_mp_array, tgblas_anchored_view, )

/* How many of the first n rows belong to process row `coord` of `nprocs`: ScaLAPACK's numroc. The
 * same holds for columns. */
static inline int64_t tgblas_local_count(int64_t n, int64_t block, int32_t coord, int32_t nprocs) {
    if (!n) return 0;
    const int64_t cycle = block * nprocs;
    return n / cycle * block + tgblas_min(tgblas_max(n % cycle - coord * block, 0), block);
}

/* The global index of local row i: ScaLAPACK's indxl2g, from 0. */
static inline int64_t tgblas_global_index(int64_t i, int64_t block, int32_t coord, int32_t nprocs) {
    return (i / block * nprocs + coord) * block + i % block;
}

/* The local matrix of the process at p, as a view of `data`. */
static inline tgblas_view tgblas_local_matrix_at(tgblas_type type, const tgblas_mp_layout *m,
                                                 tgblas_grid_coords p, const void *data) {
    tgblas_view local_matrix = tgblas_matrix(
        type, (uintptr_t)data, BLAS_COL_MAJOR, tgblas_local_count(m->rows, m->block, p.row, p.rows),
        tgblas_local_count(m->cols, m->block, p.col, p.cols), 0);
    local_matrix.memory = m->memory;
    return local_matrix;
}

static inline tgblas_view tgblas_local_matrix(tgblas_type type, const tgblas_mp_layout *m) {
    return tgblas_local_matrix_at(type, m, m->coords, tgblas_allocation_of(m->memory).data);
}

static inline bool tgblas_has_same_distribution(const tgblas_mp_layout *a,
                                                const tgblas_mp_layout *b) {
    return a->block == b->block && !memcmp(&a->coords, &b->coords, sizeof a->coords);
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

/* Checks that a matrix can be used on this grid, and returns its layout. */
TGBLAS_NOINLINE tgblas_mp_layout tgblas_checked_layout(tgblas_call *call, const blas_grid *grid,
                                                       const char *name, const void *array) {
    const tgblas_mp_array x = tgblas_read_array(call, name, array);
    const tgblas_mp_layout m = x.tgblas_sized;
    if (x.rows != m.rows || x.cols != m.cols || (m.block && x.block != m.block))
        TGBLAS_REFUSE(call,
                      "%s's .rows, .cols or .block was assigned; blas_mp_resize must follow that",
                      name);
    if (call->status || !m.block) return m;
    if (memcmp(&m.coords, &grid->coords, sizeof m.coords) != 0)
        TGBLAS_REFUSE(call, "%s was sized on another grid", name);
    const tgblas_view local_matrix = tgblas_local_matrix(call->type, &m);
    tgblas_view local;
    memcpy(&local, &x.local, sizeof local);
    if (local.flags || !tgblas_is_identical(&local, &local_matrix))
        TGBLAS_REFUSE(call, "%s's .local was assigned; copy into it with blas_mat_copy", name);
    return m;
}

/* tgblas_checked_layout, for an operand that must be the same matrix on all processes. */
static inline tgblas_mp_layout tgblas_mp_operand(tgblas_collective *collective, const char *name,
                                                 const void *array) {
    const tgblas_mp_layout m =
        tgblas_checked_layout(&collective->call, collective->grid, name, array);
    tgblas_require_same(collective, name, &m, offsetof(tgblas_mp_layout, coords));
    return m;
}

/* Allocates this process's local matrix for the layout m. Elements that `old` has too are copied,
 * and the rest are 0. With the same block size and grid, an element keeps its local row and column.
 *
 * A process that owns nothing still gets one element: cuBLASMp accepts NULL for C only if beta is
 * 0. */
static inline tgblas_allocation_handle tgblas_resized_local_matrix(tgblas_call *call,
                                                                   const tgblas_mp_layout *m,
                                                                   const tgblas_mp_layout *old) {
    if (!m->rows || !m->cols) return tgblas_null_handle();
    const tgblas_view size =
        tgblas_local_matrix_at(call->type, m, m->coords, m); /* only its size is used */
    if (size.error)
        TGBLAS_FAIL(call, CUBLAS_STATUS_ALLOC_FAILED,
                    "its part of " TGBLAS_SHAPE_FORMAT " is past any memory", m->rows, m->cols);
    tgblas_memory_request request = tgblas_request_for(
        TGBLAS_FOR_ARRAY,
        tgblas_is_empty(&size) ? (size_t)tgblas_size_of(call->type) : tgblas_bytes_of(&size));
    request.replaced = tgblas_allocation_of(old->memory).capacity;
    request.zeroed = true;
    const tgblas_allocation_handle memory = tgblas_allocate(call, request);
    if (call->status || !tgblas_has_same_distribution(m, old)) return memory;
    const tgblas_view from = tgblas_local_matrix(call->type, old),
                      to = tgblas_local_matrix_at(call->type, m, m->coords,
                                                  tgblas_allocation_of(memory).data);
    const int64_t rows = tgblas_min(from.rows, to.rows), cols = tgblas_min(from.cols, to.cols);
    const tgblas_view source = tgblas_submatrix(from, 0, 0, rows, cols),
                      target = tgblas_submatrix(to, 0, 0, rows, cols);
    tgblas_copy_view(call, &source, &target);
    return memory;
}

/* The old memory is kept until all processes have allocated the new, so a failure leaves A
 * unchanged. */
TGBLAS_NOINLINE cublasStatus_t tgblas_mp_resize(blas_grid *grid, const char *site, tgblas_type type,
                                                void *array, const char *name, int64_t rows,
                                                int64_t cols) {
    tgblas_collective collective;
    tgblas_call *call = &collective.call;
    tgblas_start_collective(&collective, grid, site, name, type);
    tgblas_mp_array x = tgblas_read_array(call, "A", array);
    const int64_t block = x.block ? x.block : (int64_t)TGBLAS_DEFAULT_BLOCK_SIZE;
    if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX)
        TGBLAS_REFUSE(call, "the shape is " TGBLAS_SHAPE_FORMAT ", but sizes go from 0 to %d", rows,
                      cols, INT32_MAX);
    if (block < 0 || block > INT32_MAX)
        TGBLAS_REFUSE(call,
                      ".block is %" PRId64 ", but it goes from 1 to %d, or is 0 for the default",
                      block, INT32_MAX);
    TGBLAS_REQUIRE_SAME(&collective, rows);
    TGBLAS_REQUIRE_SAME(&collective, cols);
    tgblas_require_same(&collective, ".block", &block, sizeof block);
    if (!tgblas_all_succeeded(&collective)) return tgblas_end_collective(&collective);

    tgblas_mp_layout old = x.tgblas_sized;
    tgblas_mp_layout m = old;
    m.rows = rows, m.cols = cols, m.block = block;
    m.serial = ++grid->resizes;
    m.coords = grid->coords;
    const bool changes =
        rows != old.rows || cols != old.cols || !tgblas_has_same_distribution(&m, &old);
    if (changes) m.memory = tgblas_resized_local_matrix(call, &m, &old);
    const bool succeeded = tgblas_all_succeeded(&collective);
    if (changes) (void)tgblas_release(call->ctx, succeeded ? &old.memory : &m.memory);
    if (succeeded) {
        const tgblas_view local = tgblas_local_matrix(type, &m);
        memcpy(&x.local, &local, sizeof local);
        x.rows = rows, x.cols = cols, x.block = block, x.tgblas_sized = m;
        memcpy(array, &x, sizeof x);
    }
    return tgblas_end_collective(&collective);
}

TGBLAS_NOINLINE int64_t tgblas_mp_index(blas_grid *grid, const char *site, tgblas_type type,
                                        const void *array, bool of_row, int64_t i) {
    tgblas_call call;
    tgblas_start(&call, tgblas_make_caller(grid ? grid->ctx : NULL, site),
                 of_row ? "blas_mp_row" : "blas_mp_col", type);
    if (grid && grid->creation.status)
        TGBLAS_FAIL(&call, grid->creation.status, "%s", grid->creation.message);
    const tgblas_mp_layout m = tgblas_checked_layout(&call, grid, "A", array);
    const int32_t coord = of_row ? m.coords.row : m.coords.col,
                  nprocs = of_row ? m.coords.rows : m.coords.cols;
    const int64_t local_count =
        tgblas_local_count(of_row ? m.rows : m.cols, m.block, coord, nprocs);
    if (i < 0 || i >= local_count)
        TGBLAS_REFUSE(&call, "the index is %" PRId64 ", but A.local.%s is %" PRId64, i,
                      of_row ? "rows" : "cols", local_count);
    return tgblas_end(&call) ? -1 : tgblas_global_index(i, m.block, coord, nprocs);
}

#endif

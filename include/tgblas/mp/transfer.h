/* Moving a whole matrix between one process's host memory and the grid. The root serves the
 * processes in turn, a slice at a time, so none needs more than one slice of spare memory. */
#ifndef TGBLAS_MP_TRANSFER_H
#define TGBLAS_MP_TRANSFER_H

#include "../checked/calls/transfer.h"
#include "operands.h"

#ifndef TGBLAS_SLICE_BYTES
#define TGBLAS_SLICE_BYTES (16 << 20)
#endif

typedef struct {
    tgblas_collective all;
    bool upload;
    int root;
    tgblas_layout layout;
    tgblas_view host;
    void *buffer;
} tgblas_mp_crossing;

/* Copies, block by block, between the host view and the slice of a part that starts at (row, col).
 */
static inline void tgblas_sort_slice(const tgblas_mp_crossing *x, tgblas_seat p, tgblas_view slice,
                                     int64_t row, int64_t col) {
    const int64_t block = x->layout.block;
    for (int64_t j = 0, cols = 0; j < slice.cols; j += cols) {
        cols = tgblas_min(block - (col + j) % block, slice.cols - j);
        for (int64_t i = 0, rows = 0; i < slice.rows; i += rows) {
            rows = tgblas_min(block - (row + i) % block, slice.rows - i);
            const tgblas_view here = tgblas_submatrix(slice, i, j, rows, cols),
                              there = tgblas_submatrix(
                                  x->host, tgblas_global(row + i, block, p.row, p.rows),
                                  tgblas_global(col + j, block, p.col, p.cols), rows, cols);
            tgblas_copy_on_host(x->upload ? &there : &here, x->upload ? &here : &there);
        }
    }
    for (int64_t e = 0; x->host.flags & TGBLAS_CONJUGATED && e < slice.rows * slice.cols; e++) {
        const tgblas_number z = tgblas_load(slice.type, slice.data, e);
        tgblas_store(slice.type, slice.data, e, tgblas_number_of(z.re, -z.im));
    }
}

/* The root's side and the owner's of one part. Messages go on after a failure, as the other side
 * does not know of it. A slice is whole columns, or a piece of one. */
static inline void tgblas_move_part(tgblas_mp_crossing *x, int owner) {
    tgblas_call *call = &x->all.call;
    const blas_grid *grid = x->all.grid;
    const bool is_root = grid->rank == x->root, owns = grid->rank == owner;
    const tgblas_seat p = tgblas_seat_of(grid->seat, owner);
    const tgblas_view part = tgblas_part_at(call->type, &x->layout, p, x->buffer);
    if ((!is_root && !owns) || tgblas_is_empty(&part)) return;
    const int64_t most = TGBLAS_SLICE_BYTES / tgblas_size_of(call->type),
                  wide = tgblas_max(most / part.rows, 1);
    const int other = is_root ? owner : x->root;
    for (int64_t j = 0; j < part.cols; j += wide)
        for (int64_t i = 0; i < part.rows; i += most) {
            const tgblas_view slice =
                tgblas_matrix(call->type, (uintptr_t)x->buffer, BLAS_COL_MAJOR,
                              tgblas_min(most, part.rows - i), tgblas_min(wide, part.cols - j), 0);
            const size_t bytes = tgblas_bytes_of(&slice);
            void *device = tgblas_at(call->type, tgblas_allocation_of(x->layout.memory).data,
                                     i + j * part.rows);
            if (is_root && x->upload) tgblas_sort_slice(x, p, slice, i, j);
            if (owns && !x->upload) tgblas_transfer_bytes(call, false, x->buffer, device, bytes);
            if (owner != x->root && is_root == x->upload)
                (void)MPI_Send(x->buffer, (int)bytes, MPI_BYTE, other, 0, grid->comm);
            else if (owner != x->root)
                (void)MPI_Recv(x->buffer, (int)bytes, MPI_BYTE, other, 0, grid->comm,
                               MPI_STATUS_IGNORE);
            if (owns && x->upload) tgblas_transfer_bytes(call, true, device, x->buffer, bytes);
            if (is_root && !x->upload) tgblas_sort_slice(x, p, slice, i, j);
        }
}

/* As for any download, but as this call's own failure, which all processes then agree on. */
static inline void tgblas_report_device_failure(tgblas_call *call) {
    (void)tgblas_record_device_error(call->ctx);
    if (call->ctx->on_device.status) TGBLAS_REFUSE(call, "%.280s", call->ctx->on_device.message);
}

static inline void tgblas_check_roots_view(tgblas_mp_crossing *x) {
    tgblas_call *call = &x->all.call;
    const tgblas_layout *m = &x->layout;
    tgblas_view *host = &x->host;
    if (x->upload)
        (void)tgblas_input(call, "the host view", host, TGBLAS_HOST_MEMORY);
    else
        tgblas_output(call, "view", host, TGBLAS_HOST_MEMORY);
    if (host->rows != m->rows || host->cols != m->cols)
        TGBLAS_REFUSE(
            call, "A is " TGBLAS_SHAPE_FORMAT ", but the host view is " TGBLAS_SHAPE_FORMAT "%s",
            m->rows, m->cols, host->rows, host->cols,
            m->block ? "" : "; size A with blas_mp_resize first");
    if (host->count != 1 && m->rows && m->cols)
        TGBLAS_REFUSE(call, "the host view is a batch of %" PRId64 ", but A is one matrix",
                      host->count);
}

TGBLAS_NOINLINE cublasStatus_t tgblas_mp_transfer(blas_grid *grid, const char *site,
                                                  tgblas_type type, const void *array, bool upload,
                                                  int64_t root, tgblas_ref host) {
    tgblas_mp_crossing x;
    tgblas_call *call = &x.all.call;
    tgblas_start_collective(&x.all, grid, site, upload ? "blas_mp_upload" : "blas_mp_download",
                            type);
    x.layout = tgblas_mp_operand(&x.all, "A", array);
    x.upload = upload, x.root = (int)root, x.host = tgblas_view_of(host);
    TGBLAS_SHARE(&x.all, root);
    if (tgblas_ok(call) && (root < 0 || root >= grid->size))
        TGBLAS_REFUSE(call, "root is %" PRId64 ", but the ranks go from 0 to %d", root,
                      grid->size - 1);
    if (tgblas_ok(call) && root == grid->rank) tgblas_check_roots_view(&x);
    const int64_t size = tgblas_size_of(type),
                  elements = tgblas_max(x.layout.rows * x.layout.cols, 1);
    x.buffer =
        tgblas_host_buffer(call, (size_t)(tgblas_min(elements, TGBLAS_SLICE_BYTES / size) * size));
    if (tgblas_agree(&x.all))
        for (int owner = 0; owner < grid->size; owner++) tgblas_move_part(&x, owner);
    tgblas_wait(call);
    if (!upload && tgblas_ok(call)) tgblas_report_device_failure(call);
    (void)tgblas_agree(&x.all);
    free(x.buffer);
    return tgblas_end_collective(&x.all);
}

/* A = host, and host = A. Only process `root` looks at its view. */
#define blas_mp_upload(grid, A, root, host)                                                        \
    tgblas_mp_transfer(TGBLAS_GRID("blas_mp_upload", grid),                                        \
                       TGBLAS_MP_MUTABLE("blas_mp_upload", A), true, root,                         \
                       TGBLAS_MP_HOST("blas_mp_upload", A, host))
#define blas_mp_download(grid, A, root, host)                                                      \
    tgblas_mp_transfer(TGBLAS_GRID("blas_mp_download", grid),                                      \
                       (TGBLAS_REQUIRE(TGBLAS_MP_HELD(A) != 0,                                     \
                                       "blas_mp_download: needs the address of a blas_mp_array"),  \
                        TGBLAS_MP_HELD(A) & TGBLAS_TYPES),                                         \
                       A, false, root, TGBLAS_MP_HOST("blas_mp_download", A, host))
#define TGBLAS_MP_HOST(name, A, host)                                                              \
    (TGBLAS_REQUIRE(!TGBLAS_MP_HELD(A) || TGBLAS_VIEWED(host) & TGBLAS_MP_HELD(A),                 \
                    name ": host must be a view of A's element type, as from blas_col_major"),     \
     TGBLAS_TO_REF(host))

#endif

/* Moving a whole matrix between one process's host memory and the grid. The root exchanges messages
 * with each process in turn, in chunks of at most TGBLAS_MP_CHUNK_BYTES, so no process needs more
 * than one chunk of extra memory. */
#ifndef TGBLAS_MP_TRANSFER_H
#define TGBLAS_MP_TRANSFER_H

#include "../ops/transfer/pack.h"
#include "operands.h"

#ifndef TGBLAS_MP_CHUNK_BYTES
#define TGBLAS_MP_CHUNK_BYTES (16 << 20)
#endif

typedef struct {
    tgblas_collective collective;
    bool upload;
    int root;
    tgblas_mp_layout layout;
    tgblas_view host;
    void *buffer;
} tgblas_mp_transfer_call;

/* Packs (for an upload) or unpacks a chunk, block by block, between the host view and the buffer.
 * The chunk starts at (row, col) in the local matrix of the process at p. */
static inline void tgblas_pack_chunk(const tgblas_mp_transfer_call *x, tgblas_grid_coords p,
                                     tgblas_view chunk, int64_t row, int64_t col) {
    const int64_t block = x->layout.block;
    for (int64_t j = 0, cols = 0; j < chunk.cols; j += cols) {
        cols = tgblas_min(block - (col + j) % block, chunk.cols - j);
        for (int64_t i = 0, rows = 0; i < chunk.rows; i += rows) {
            rows = tgblas_min(block - (row + i) % block, chunk.rows - i);
            const tgblas_view in_chunk = tgblas_submatrix(chunk, i, j, rows, cols),
                              in_host = tgblas_submatrix(
                                  x->host, tgblas_global_index(row + i, block, p.row, p.rows),
                                  tgblas_global_index(col + j, block, p.col, p.cols), rows, cols);
            tgblas_copy_on_host(x->upload ? &in_host : &in_chunk, x->upload ? &in_chunk : &in_host);
        }
    }
    for (int64_t e = 0; x->host.flags & TGBLAS_CONJUGATED && e < chunk.rows * chunk.cols; e++) {
        const tgblas_number z = tgblas_load(chunk.type, chunk.data, e);
        tgblas_store(chunk.type, chunk.data, e, tgblas_number_of(z.re, -z.im));
    }
}

/* Transfers the local matrix of the rank `owner`; only that rank and the root take part. A chunk is
 * whole columns, or a part of one column. Messages continue after a failure, because the other side
 * does not know of it. */
static inline void tgblas_transfer_local_matrix(tgblas_mp_transfer_call *x, int owner) {
    tgblas_call *call = &x->collective.call;
    const blas_grid *grid = x->collective.grid;
    const bool is_root = grid->rank == x->root, owns = grid->rank == owner;
    const tgblas_grid_coords p = tgblas_coords_of_rank(grid->coords, owner);
    const tgblas_view local = tgblas_local_matrix_at(call->type, &x->layout, p, x->buffer);
    if ((!is_root && !owns) || tgblas_is_empty(&local)) return;
    const int64_t max_elements = TGBLAS_MP_CHUNK_BYTES / tgblas_size_of(call->type),
                  chunk_cols = tgblas_max(max_elements / local.rows, 1);
    const int other = is_root ? owner : x->root;
    for (int64_t j = 0; j < local.cols; j += chunk_cols)
        for (int64_t i = 0; i < local.rows; i += max_elements) {
            const tgblas_view chunk =
                tgblas_matrix(call->type, (uintptr_t)x->buffer, BLAS_COL_MAJOR,
                              tgblas_min(max_elements, local.rows - i),
                              tgblas_min(chunk_cols, local.cols - j), 0);
            const size_t bytes = tgblas_bytes_of(&chunk);
            void *device = tgblas_at(call->type, tgblas_allocation_of(x->layout.memory).data,
                                     i + j * local.rows);
            if (is_root && x->upload) tgblas_pack_chunk(x, p, chunk, i, j);
            if (owns && !x->upload) tgblas_transfer_bytes(call, false, x->buffer, device, bytes);
            if (owner != x->root && is_root == x->upload)
                (void)MPI_Send(x->buffer, (int)bytes, MPI_BYTE, other, 0, grid->comm);
            else if (owner != x->root)
                (void)MPI_Recv(x->buffer, (int)bytes, MPI_BYTE, other, 0, grid->comm,
                               MPI_STATUS_IGNORE);
            if (owns && x->upload) tgblas_transfer_bytes(call, true, device, x->buffer, bytes);
            if (is_root && !x->upload) tgblas_pack_chunk(x, p, chunk, i, j);
        }
}

/* Like any download, this fails after a device error. The error is made this call's own failure, so
 * that all processes receive it. */
static inline void tgblas_report_device_failure(tgblas_call *call) {
    (void)tgblas_record_device_error(call->ctx);
    if (call->ctx->on_device.status) TGBLAS_REFUSE(call, "%.280s", call->ctx->on_device.message);
}

static inline void tgblas_check_root_view(tgblas_mp_transfer_call *x) {
    tgblas_call *call = &x->collective.call;
    const tgblas_mp_layout *m = &x->layout;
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
    tgblas_mp_transfer_call x;
    tgblas_call *call = &x.collective.call;
    tgblas_start_collective(&x.collective, grid, site,
                            upload ? "blas_mp_upload" : "blas_mp_download", type);
    x.layout = tgblas_mp_operand(&x.collective, "A", array);
    x.upload = upload, x.root = (int)root, x.host = tgblas_view_of(host);
    TGBLAS_REQUIRE_SAME(&x.collective, root);
    if (tgblas_ok(call) && (root < 0 || root >= grid->size))
        TGBLAS_REFUSE(call, "root is %" PRId64 ", but the ranks go from 0 to %d", root,
                      grid->size - 1);
    if (tgblas_ok(call) && root == grid->rank) tgblas_check_root_view(&x);
    const int64_t size = tgblas_size_of(type),
                  elements = tgblas_max(x.layout.rows * x.layout.cols, 1);
    x.buffer = tgblas_host_buffer(
        call, (size_t)(tgblas_min(elements, TGBLAS_MP_CHUNK_BYTES / size) * size));
    if (tgblas_all_succeeded(&x.collective))
        for (int owner = 0; owner < grid->size; owner++) tgblas_transfer_local_matrix(&x, owner);
    tgblas_wait(call);
    if (!upload && tgblas_ok(call)) tgblas_report_device_failure(call);
    (void)tgblas_all_succeeded(&x.collective);
    free(x.buffer);
    return tgblas_end_collective(&x.collective);
}

#endif

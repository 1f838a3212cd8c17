/* Operands on the device. See job.h. */
#include "job.h"

/* In bytes, between the starts of two operands in the pool: a prime number of doubles. */
enum { OFFSET = 8 * 50021 };

/* The array lives as long as its context. */
static char *allocate_array(blas_ctx *gpu, int64_t bytes) {
    blas_array(uint8_t) array = {0};
    blas_resize(gpu, &array, bytes);
    require_success(gpu);
    return (char *)array.data;
}

random_pool make_pool(distribution drawn_from, int64_t period) {
    random_pool pool = {.owner = blas_create(NULL), .period = period};
    const int64_t bytes = period + (int64_t)OPERANDS * OFFSET;
    for (element_type type = FLOAT; type <= DOUBLE; type++) {
        const random_matrix m = {
            format_of(type), bytes / real_bytes(type), 1, false, drawn_from, 1, 1};
        pool.on_device[type] = allocate_array(pool.owner, bytes);
        pool.on_host[type] = host_memory((size_t)bytes);
        fill(&m, m.type, pool.on_host[type]);
        copy_and_wait(pool.owner, pool.on_device[type], pool.on_host[type], bytes);
    }
    return pool;
}

void free_pool(random_pool *pool) {
    blas_destroy(pool->owner);
    free(pool->on_host[FLOAT]);
    free(pool->on_host[DOUBLE]);
}

static const char *start_in(char *const *by_precision, element_type type, operand_name name) {
    return by_precision[is_single(type) ? FLOAT : DOUBLE] + (int64_t)name * OFFSET;
}

const char *initial_values(const random_pool *pool, element_type type, operand_name name) {
    return start_in(pool->on_host, type, name);
}

void fill_from_pool(const fixture *f, element_type type, operand_name name, char *to,
                    int64_t bytes) {
    const int64_t period = f->pool->period;
    copy_async(f->gpu, to, start_in(f->pool->on_device, type, name), min64(bytes, period));
    for (int64_t done = period; done < bytes; done *= 2)
        copy_async(f->gpu, to + done, to, min64(done, bytes - done));
}

fixture open_fixture(const random_pool *pool, memory_source source) {
    fixture f = {.pool = pool, .gpu = blas_create(NULL)};
    f.scratch =
        allocate_array(f.gpu, source == FROM_ARRAYS ? pool->period : element_bytes(CDOUBLE));
    if (source == FROM_ARRAYS) {
        for (operand_name name = A; name < OPERANDS; name++)
            f.data[name] = allocate_array(f.gpu, pool->period), f.capacity[name] = pool->period;
        f.host_buffer = host_memory((size_t)pool->period);
        return f;
    }
    require(!cublasCreate(&f.device_mode_handle) &&
                !cublasSetStream(f.device_mode_handle, blas_stream(f.gpu)) &&
                !cublasSetPointerMode(f.device_mode_handle, CUBLAS_POINTER_MODE_DEVICE),
            "creating a second cuBLAS handle");
    return f;
}

static bool uses_cuda_malloc(const fixture *f) { return f->device_mode_handle != NULL; }

void close_fixture(fixture *f) {
    if (uses_cuda_malloc(f)) {
        cublasDestroy(f->device_mode_handle);
        for (operand_name name = A; name < OPERANDS; name++) free_device_memory(f->data[name]);
    }
    blas_destroy(f->gpu);
    free(f->host_buffer);
}

static void reserve(fixture *f, operand_name name, int64_t bytes) {
    if (bytes <= f->capacity[name]) return;
    require(uses_cuda_malloc(f), "an operand must fit its array");
    free_device_memory(f->data[name]);
    f->data[name] = device_memory((size_t)bytes), f->capacity[name] = bytes;
}

/* Sets the diagonal of every matrix in the batch. Those elements form a grid of positions by
 * matrices, and each strided copy fills one line of the grid, along its longer side. */
static void set_diagonals(const job *j, operand_name name, double value) {
    const operand *o = &j->of[name];
    const int64_t size = real_bytes(j->p.type);
    double on_host[2];
    store(format_of(j->p.type), on_host, 0, value);
    store(format_of(j->p.type), on_host, 1, 0);
    copy_and_wait(j->gpu, j->fixture->scratch, on_host, 2 * size);
    const bool across_batch = o->count > o->rows;
    const int64_t lines = min64(o->rows, o->count), length = across_batch ? o->count : o->rows,
                  line_stride = o->parts * (across_batch ? o->rows + 1 : o->batch_stride),
                  stride = o->parts * (across_batch ? o->batch_stride : o->rows + 1);
    for (int64_t line = 0; line < lines; line++)
        for (int64_t part = 0; part < o->parts; part++) {
            const void *from = j->fixture->scratch + part * size;
            void *to = j->data[name] + (line * line_stride + part) * size;
            if (is_single(j->p.type))
                blas_copy(j->gpu, length, (const float *)from, 0, (float *)to, stride);
            else
                blas_copy(j->gpu, length, (const double *)from, 0, (double *)to, stride);
        }
}

void make_repeatable(const job *j) {
    if (!(j->of[A].flags & TRIANGULAR)) return;
    const int64_t reals = j->of[A].bytes / real_bytes(j->p.type);
    if (is_single(j->p.type))
        blas_scal(j->gpu, reals, 0x1p-24f, (float *)j->data[A], 1);
    else
        blas_scal(j->gpu, reals, 0x1p-24, (double *)j->data[A], 1);
    set_diagonals(j, A, 1);
    require_success(j->gpu);
}

/* A batch of scalars is one vector. */
#define DEFINE_VIEW(function, T)                                                                   \
    static blas_view(T) function(const problem *p, shape s, operand o, void *memory) {             \
        T *data = memory;                                                                          \
        if (s.rows == ONE) return blas_vector(data, o.count, 1);                                   \
        blas_view(T) v = s.cols == ONE  ? blas_vector(data, o.rows, o.row_stride)                  \
                         : p->row_major ? blas_row_major(data, o.rows, o.cols, o.row_stride)       \
                                        : blas_col_major(data, o.rows, o.cols, o.col_stride);      \
        if (o.count > 1) v = blas_batch(v, o.count, o.batch_stride);                               \
        if (o.flags & BANDED) v = blas_banded(v, o.cols, o.kl, o.ku);                              \
        if (o.flags & ADJOINT) v = blas_adjoint(v);                                                \
        if (o.flags & (HERMITIAN | TRIANGULAR)) v = p->upper ? blas_upper(v) : blas_lower(v);      \
        return v;                                                                                  \
    }
DEFINE_VIEW(view_S, float)
DEFINE_VIEW(view_D, double)
DEFINE_VIEW(view_C, cuComplex)
DEFINE_VIEW(view_Z, cuDoubleComplex)

static any_view view_of(const problem *p, operand_name name, void *data) {
    const shape s = p->op->shapes[name];
    const operand o = operand_of(p, name);
    if (s.flags & INTEGER)
        return (any_view){.integers = blas_vector((int *)data, o.rows * o.count, 1)};
    if (s.flags & INDEX) return (any_view){.indices = blas_vector((int64_t *)data, o.count, 1)};
    if (o.parts == 1 && is_single(p->type)) return (any_view){.S = view_S(p, s, o, data)};
    if (o.parts == 1) return (any_view){.D = view_D(p, s, o, data)};
    if (is_single(p->type)) return (any_view){.C = view_C(p, s, o, data)};
    return (any_view){.Z = view_Z(p, s, o, data)};
}

job set_up(fixture *f, const problem *p) {
    job j = {.p = *p,
             .fixture = f,
             .gpu = f->gpu,
             .handle = blas_cublas(f->gpu),
             .uplo = p->upper != p->row_major ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
             .trans = p->row_major ? CUBLAS_OP_T : CUBLAS_OP_N,
             .alpha = parts_of(p->type) == 2 ? 0.6 + 0.8 * I : -1,
             .beta = p->op->shapes[C].flags & IN ? 0.5 : 0,
             .terms = p->n};
    for (operand_name name = A; name < OPERANDS; name++) {
        j.of[name] = operand_of(p, name);
        reserve(f, name, j.of[name].bytes);
        j.data[name] = f->data[name];
        if (!j.of[name].bytes) continue;
        fill_from_pool(f, p->type, name, j.data[name], j.of[name].bytes);
        if (j.of[name].flags & DOMINANT) set_diagonals(&j, name, dominant_diagonal(p));
        j.views[name] = view_of(p, name, j.data[name]);
    }
    if (p->op->prepare) p->op->prepare(&j);
    require_success(f->gpu);
    return j;
}

/* What the trials of one element type share: a context, device buffers and random data. */
#ifndef BENCH_RIG_H
#define BENCH_RIG_H

#include "measure.h"

#define MIB (INT64_C(1) << 20)

typedef enum { FLOAT, DOUBLE, CFLOAT, CDOUBLE, TYPES } element_type;
typedef enum { FIRST_INPUT, SECOND_INPUT, OUTPUT, COPY_FROM, COPY_TO, BUFFERS } buffer_role;

typedef struct {
    char *data;
    int64_t bytes;
} buffer;

typedef struct {
    element_type type;
    blas_ctx *gpu;
    cublasHandle_t cublas, cublas_to_device; /* in host and in device pointer mode */
    char *noise;                             /* on the device */
    buffer buffers[BUFFERS];
} rig;

static inline const char *type_name(element_type type) {
    return (const char *[]){"float", "double", "cfloat", "cdouble"}[type];
}
static inline int64_t real_bytes(element_type type) {
    return type == FLOAT || type == CFLOAT ? 4 : 8;
}
static inline int64_t element_bytes(element_type type) {
    return real_bytes(type) * (type >= CFLOAT ? 2 : 1);
}

rig open_rig(element_type type);
void close_rig(rig *r);

/* The role's buffer, starting with `bytes` of numbers in [-1, 1): the same ones each time, and
 * other ones for each role. It moves only when it has to grow. */
void *randomize(rig *r, buffer_role role, int64_t bytes);

#endif

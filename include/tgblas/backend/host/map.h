/* Runs an elementwise loop over operands of any layout and type. The loop sees only contiguous
 * vectors of one type, a tile at a time. An operand whose tiles are already so is used in place,
 * and any other goes through a buffer. map_loops.h has the loops. */
#ifndef TGBLAS_BACKEND_HOST_MAP_H
#define TGBLAS_BACKEND_HOST_MAP_H

#include "tiles.h"

enum { TGBLAS_HOST_MAP_OPERANDS = 5, TGBLAS_HOST_TILE_BYTES = 4096 };

/* The arguments of a loop: for each operand of the space, n elements of `type`, which is S, D, C or
 * Z. The output may be one of the inputs. */
typedef struct {
    tgblas_type type;
    int32_t operands;
    int64_t n;
    void *of[TGBLAS_HOST_MAP_OPERANDS];
    /* The operand's own type is real. If `type` is complex, each number is then in both parts of
     * its element, so that a real loop of twice the length multiplies both parts by it. */
    bool is_real[TGBLAS_HOST_MAP_OPERANDS];
    /* 1 for a vector. 0 for a scalar, of which `of` points to a single element. */
    int64_t stride[TGBLAS_HOST_MAP_OPERANDS];
} tgblas_loop_args;

/* A loop, and how it uses the operands. Bit i of a mask stands for operand i. */
typedef struct {
    void (*run)(const tgblas_loop_args *args);
    uint32_t written; /* the output, and any input that the loop also writes */
    uint32_t scalars; /* the inputs that may have the stride 0 */
} tgblas_host_loop;

/* The type in which a loop computes an output. For 16 bits it is double, so that a result is
 * rounded only once. */
static inline tgblas_type tgblas_working_type(tgblas_type output) {
    return tgblas_is_16(output) ? (tgblas_type)TGBLAS_D : output;
}

typedef union {
    double doubles[TGBLAS_HOST_TILE_BYTES / sizeof(double)];
    float floats[TGBLAS_HOST_TILE_BYTES / sizeof(float)];
} tgblas_tile_buffer;

/* Whether every tile of x is packed. `full` is the first tile. */
static inline bool tgblas_has_packed_tiles(const tgblas_iteration_space *s,
                                           const tgblas_host_tile *full, const tgblas_operand *x) {
    return (full->size[0] == 1 || x->stride[0] == 1) &&
           (full->size[1] == 1 || (full->size[0] == s->size[0] && x->stride[1] == s->size[0])) &&
           (full->size[2] == 1 || (full->size[0] == s->size[0] && full->size[1] == s->size[1] &&
                                   x->stride[2] == s->size[0] * s->size[1]));
}

static inline bool tgblas_has_uniform_tiles(const tgblas_host_tile *full, const tgblas_operand *x) {
    return (full->size[0] == 1 || !x->stride[0]) && (full->size[1] == 1 || !x->stride[1]) &&
           (full->size[2] == 1 || !x->stride[2]);
}

/* Fills a buffer with n copies of x's element at `source`, or of its value. */
static inline void tgblas_fill_buffer(tgblas_type type, void *buffer, int64_t n,
                                      const tgblas_operand *x, const void *source) {
    tgblas_number value = x->data ? tgblas_load(x->type, source, 0) : x->value;
    if (x->data && x->conjugated) value.im = -value.im;
    if (!tgblas_is_complex(x->type)) value.im = value.re;
    if (!tgblas_is_double(x->type)) /* as BLAS and the kernels receive a value */
        value = tgblas_number_of((double)(float)value.re, (double)(float)value.im);
    tgblas_host_set(type, buffer, 0, value);
    if (n > 1) tgblas_copy_strided(type, tgblas_at(type, buffer, 1), 1, buffer, 0, n - 1);
}

/* Packs a tile of x, which starts at `source`, into a buffer. */
static inline void tgblas_pack_tile(tgblas_type type, void *buffer, const tgblas_host_tile *t,
                                    const tgblas_operand *x, const void *source) {
    const bool fills_both_parts = tgblas_is_complex(type) && !tgblas_is_complex(x->type);
    tgblas_operand packed =
        tgblas_packed_operand(fills_both_parts ? tgblas_real_of(type) : type, buffer, t);
    for (int32_t axis = 0; axis < 3 && fills_both_parts; axis++) packed.stride[axis] *= 2;
    tgblas_copy_tile(t, &packed, buffer, x, source);
    if (fills_both_parts)
        tgblas_copy_tile(t, &packed, tgblas_at(packed.type, buffer, 1), x, source);
}

/* The first tile. If the columns are long and each has a scalar of its own, a tile has only one
 * column, so that the scalar is not repeated in a buffer. */
static inline tgblas_host_tile tgblas_first_map_tile(const tgblas_iteration_space *s,
                                                     tgblas_type type, uint32_t scalars) {
    const int64_t long_column = 48;
    int64_t capacity =
        TGBLAS_HOST_TILE_BYTES >> TGBLAS_TRAILING_ZEROS((uint64_t)tgblas_size_of(type));
    for (int32_t i = TGBLAS_SRC; i < s->operands && s->size[0] >= long_column; i++)
        if (scalars >> i & 1 && !s->of[i].stride[0] && !tgblas_is_uniform(s, &s->of[i]))
            capacity = tgblas_min(capacity, s->size[0]);
    return tgblas_first_tile(s, capacity, capacity);
}

/* Runs `loop` in `type` over a space that is not empty. */
TGBLAS_HOT void tgblas_host_map(const tgblas_iteration_space *s, tgblas_type type,
                                tgblas_host_loop loop) {
    tgblas_tile_buffer buffers[TGBLAS_HOST_MAP_OPERANDS];
    /* The tile that each input's buffer holds. A broadcast input often needs the same one next. */
    struct {
        const void *source;
        int64_t size[3];
    } buffer_contents[TGBLAS_HOST_MAP_OPERANDS];
    bool is_buffered[TGBLAS_HOST_MAP_OPERANDS], is_uniform[TGBLAS_HOST_MAP_OPERANDS];
    const tgblas_host_tile full = tgblas_first_map_tile(s, type, loop.scalars);
    tgblas_loop_args args;
    args.type = type;
    args.operands = s->operands;
    for (int32_t i = 0; i < s->operands; i++) {
        const tgblas_operand *x = &s->of[i];
        args.is_real[i] = !tgblas_is_complex(x->type);
        is_uniform[i] = tgblas_has_uniform_tiles(&full, x);
        args.stride[i] = !(is_uniform[i] && loop.scalars >> i & 1);
        is_buffered[i] = !x->data || x->type != type || x->conjugated ||
                         (args.stride[i] && !tgblas_has_packed_tiles(s, &full, x));
        buffer_contents[i].source = buffer_contents; /* an address that no tile has */
    }

    tgblas_host_tile t = full;
    do {
        args.n = tgblas_tile_elements(&t);
        for (int32_t i = 0; i < s->operands; i++) {
            void *const source = tgblas_tile_start(&s->of[i], &t);
            args.of[i] = is_buffered[i] ? &buffers[i] : source;
            if (!is_buffered[i] || i == TGBLAS_DST) continue;
            if (buffer_contents[i].source == source &&
                (is_uniform[i] || !memcmp(buffer_contents[i].size, t.size, sizeof t.size)))
                continue;
            buffer_contents[i].source = source;
            memcpy(buffer_contents[i].size, t.size, sizeof t.size);
            if (is_uniform[i])
                tgblas_fill_buffer(type, &buffers[i],
                                   args.stride[i] ? tgblas_tile_elements(&full) : 1, &s->of[i],
                                   source);
            else
                tgblas_pack_tile(type, &buffers[i], &t, &s->of[i], source);
        }
        loop.run(&args);
        for (int32_t i = 0; loop.written >> i; i++) {
            if (!is_buffered[i] || !(loop.written >> i & 1)) continue;
            const tgblas_operand packed = tgblas_packed_operand(type, &buffers[i], &t);
            tgblas_copy_tile(&t, &s->of[i], tgblas_tile_start(&s->of[i], &t), &packed, &buffers[i]);
        }
    } while (tgblas_next_tile(s, &full, &t, 0, 3));
}

#endif

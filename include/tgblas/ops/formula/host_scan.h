/* A running sum on the host: an inclusive scan of each line of one operand, written to another or
 * in place. Reals accumulate in double.
 *
 * A line is summed in blocks. Each block's sum starts from 0, and is added to the total of the
 * earlier blocks, so a rounding error grows with the number of blocks and not of elements. */
#ifndef TGBLAS_OPS_FORMULA_HOST_SCAN_H
#define TGBLAS_OPS_FORMULA_HOST_SCAN_H

#include "../../backend/host/simd.h"
#include "host_arithmetic.h"

/* The length of a block, and the most lines that are summed side by side. */
enum { TGBLAS_SCAN_BLOCK = 1024, TGBLAS_SCAN_LINES = 512 };

/* `lines` lines of `length` elements. Each pair of strides is along a line, and between lines. */
typedef struct {
    const void *in;
    void *out;
    int64_t length, lines, in_stride[2], out_stride[2];
} tgblas_host_scan;

/* Defines the two loop orders for elements of type T.
 *
 * name_line_by_line takes two elements at a time, which halves the chain of dependent additions.
 * name_side_by_side advances all lines together. It is for lines that are interleaved in memory. */
#define TGBLAS_DEFINE_SCANS(name, T, Sum)                                                          \
    TGBLAS_HOT void name##_line_by_line(const tgblas_host_scan s) {                                \
        const int64_t in_stride = s.in_stride[0], out_stride = s.out_stride[0];                    \
        for (int64_t line = 0; line < s.lines; line++) {                                           \
            const T *const in = (const T *)s.in + line * s.in_stride[1];                           \
            T *const out = (T *)s.out + line * s.out_stride[1];                                    \
            Sum before = 0;                                                                        \
            for (int64_t i = 0; i < s.length;) {                                                   \
                const int64_t end = tgblas_min(i + TGBLAS_SCAN_BLOCK, s.length);                   \
                Sum sum = 0;                                                                       \
                for (; i + 1 < end; i += 2) {                                                      \
                    const Sum a = (Sum)in[i * in_stride], b = (Sum)in[(i + 1) * in_stride];        \
                    out[i * out_stride] = (T)(before + (sum + a));                                 \
                    sum += a + b;                                                                  \
                    out[(i + 1) * out_stride] = (T)(before + sum);                                 \
                }                                                                                  \
                for (; i < end; i++)                                                               \
                    out[i * out_stride] = (T)(before + (sum + (Sum)in[i * in_stride]));            \
                before += sum;                                                                     \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    TGBLAS_HOT void name##_side_by_side(const tgblas_host_scan s) {                                \
        Sum before[TGBLAS_SCAN_LINES], sum[TGBLAS_SCAN_LINES];                                     \
        for (int64_t j = 0; j < s.lines; j++) before[j] = sum[j] = 0;                              \
        for (int64_t i = 0; i < s.length; i++) {                                                   \
            const T *const in = (const T *)s.in + i * s.in_stride[0];                              \
            T *const out = (T *)s.out + i * s.out_stride[0];                                       \
            if (s.in_stride[1] == 1 && s.out_stride[1] == 1) {                                     \
                TGBLAS_SIMD_FOR(s.lines, sum[j] += (Sum)in[j]);                                    \
                TGBLAS_SIMD_FOR(s.lines, out[j] = (T)(before[j] + sum[j]));                        \
            } else {                                                                               \
                for (int64_t j = 0; j < s.lines; j++) {                                            \
                    sum[j] += (Sum)in[j * s.in_stride[1]];                                         \
                    out[j * s.out_stride[1]] = (T)(before[j] + sum[j]);                            \
                }                                                                                  \
            }                                                                                      \
            for (int64_t j = 0; (i + 1) % TGBLAS_SCAN_BLOCK == 0 && j < s.lines; j++) {            \
                before[j] += sum[j];                                                               \
                sum[j] = 0;                                                                        \
            }                                                                                      \
        }                                                                                          \
    }
TGBLAS_DEFINE_SCANS(tgblas_scan_floats, float, double)
TGBLAS_DEFINE_SCANS(tgblas_scan_doubles, double, double)
TGBLAS_DEFINE_SCANS(tgblas_scan_integers, uint64_t, uint64_t)

/* Copies an input of another type to the output, and makes the scan one in place. */
static inline void tgblas_convert_for_scan(tgblas_host_scan *s, tgblas_type from, tgblas_type to,
                                           bool is_interleaved) {
    const int64_t size[] = {s->length, s->lines};
    const int32_t inner = is_interleaved, outer = !is_interleaved;
    for (int64_t k = 0; k < size[outer]; k++)
        for (int64_t i = 0; i < size[inner]; i++)
            tgblas_load_value(
                to, 0, from,
                tgblas_at(from, s->in, i * s->in_stride[inner] + k * s->in_stride[outer]), s->out,
                i * s->out_stride[inner] + k * s->out_stride[outer]);
    s->in = s->out;
    memcpy(s->in_stride, s->out_stride, sizeof s->in_stride);
}

/* Runs a pass that is_scan. Its lines run along axis 0. */
static inline void tgblas_run_scan(const tgblas_formula_desc *desc) {
    const int64_t *size = desc->space.size;
    const tgblas_operand *in = &desc->space.of[0], *out = &desc->space.of[1];
    const int32_t across = size[1] > 1 ? 1 : 2; /* the axis that numbers a group's lines */
    const bool is_interleaved = tgblas_lines_are_interleaved(desc);
    for (int64_t k = 0; k < (across == 1 ? size[2] : 1); k++)
        for (int64_t line = 0; line < size[across]; line += TGBLAS_SCAN_LINES) {
            const int64_t j = across == 1 ? line : 0, item = across == 1 ? k : line;
            tgblas_host_scan s = {tgblas_element(in, 0, j, item),
                                  tgblas_element(out, 0, j, item),
                                  size[0],
                                  tgblas_min(size[across] - line, TGBLAS_SCAN_LINES),
                                  {in->stride[0], in->stride[across]},
                                  {out->stride[0], out->stride[across]}};
            if (in->type != out->type)
                tgblas_convert_for_scan(&s, in->type, out->type, is_interleaved);
            if (out->type == TGBLAS_S)
                (is_interleaved ? tgblas_scan_floats_side_by_side
                                : tgblas_scan_floats_line_by_line)(s);
            else if (out->type == TGBLAS_D)
                (is_interleaved ? tgblas_scan_doubles_side_by_side
                                : tgblas_scan_doubles_line_by_line)(s);
            else
                (is_interleaved ? tgblas_scan_integers_side_by_side
                                : tgblas_scan_integers_line_by_line)(s);
        }
}

#endif

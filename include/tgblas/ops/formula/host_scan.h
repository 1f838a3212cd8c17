/* A running sum on the host: an inclusive scan of each line of one operand, written to another or
 * in place. Reals accumulate in double.
 *
 * A line is summed in order, in segments. Each segment's sum starts from 0, and is added to the
 * carry, which is the total of the earlier segments. So the rounding error grows with the number of
 * segments, and not of elements. */
#ifndef TGBLAS_OPS_FORMULA_HOST_SCAN_H
#define TGBLAS_OPS_FORMULA_HOST_SCAN_H

#include "../../backend/host/simd.h"
#include "host_arithmetic.h"

/* The length of a segment, and the most lines that one call of the loops below takes. */
enum { TGBLAS_SCAN_SEGMENT = 1024, TGBLAS_SCAN_LINES = 512 };

/* `lines` lines of `length` elements. Stride [0] is along a line, and [1] is between lines. */
typedef struct {
    const void *in;
    void *out;
    int64_t length, lines, in_stride[2], out_stride[2];
} tgblas_host_scan;

/* Defines the two loop orders for elements of type T.
 *
 * name_line_by_line takes two lines at a time, to hide the latency of an addition. An odd last line
 * serves as both. name_side_by_side advances all lines together, for those that are interleaved in
 * memory. */
#define TGBLAS_DEFINE_SCANS(name, T, Sum)                                                          \
    TGBLAS_HOT void name##_line_by_line(const tgblas_host_scan s) {                                \
        for (int64_t line = 0; line < s.lines; line += 2) {                                        \
            const int64_t next = tgblas_min(line + 1, s.lines - 1);                                \
            const T *const in_a = (const T *)s.in + line * s.in_stride[1];                         \
            const T *const in_b = (const T *)s.in + next * s.in_stride[1];                         \
            T *const out_a = (T *)s.out + line * s.out_stride[1];                                  \
            T *const out_b = (T *)s.out + next * s.out_stride[1];                                  \
            Sum carry_a = 0, carry_b = 0;                                                          \
            for (int64_t i = 0; i < s.length;) {                                                   \
                const int64_t end = tgblas_min(i + TGBLAS_SCAN_SEGMENT, s.length);                 \
                Sum sum_a = 0, sum_b = 0;                                                          \
                for (; i < end; i++) {                                                             \
                    sum_a += (Sum)in_a[i * s.in_stride[0]];                                        \
                    sum_b += (Sum)in_b[i * s.in_stride[0]];                                        \
                    out_a[i * s.out_stride[0]] = (T)(carry_a + sum_a);                             \
                    out_b[i * s.out_stride[0]] = (T)(carry_b + sum_b);                             \
                }                                                                                  \
                carry_a += sum_a;                                                                  \
                carry_b += sum_b;                                                                  \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    TGBLAS_HOT void name##_side_by_side(const tgblas_host_scan s) {                                \
        Sum carry[TGBLAS_SCAN_LINES], sum[TGBLAS_SCAN_LINES];                                      \
        for (int64_t j = 0; j < s.lines; j++) carry[j] = sum[j] = 0;                               \
        for (int64_t i = 0; i < s.length; i++) {                                                   \
            const T *const in = (const T *)s.in + i * s.in_stride[0];                              \
            T *const out = (T *)s.out + i * s.out_stride[0];                                       \
            if (s.in_stride[1] == 1 && s.out_stride[1] == 1) {                                     \
                TGBLAS_SIMD_FOR(s.lines, sum[j] += (Sum)in[j]);                                    \
                TGBLAS_SIMD_FOR(s.lines, out[j] = (T)(carry[j] + sum[j]));                         \
            } else {                                                                               \
                for (int64_t j = 0; j < s.lines; j++) {                                            \
                    sum[j] += (Sum)in[j * s.in_stride[1]];                                         \
                    out[j * s.out_stride[1]] = (T)(carry[j] + sum[j]);                             \
                }                                                                                  \
            }                                                                                      \
            for (int64_t j = 0; (i + 1) % TGBLAS_SCAN_SEGMENT == 0 && j < s.lines; j++) {          \
                carry[j] += sum[j];                                                                \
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
    const int64_t *main_stride = desc->space.of[desc->code->main_slot].stride;
    /* Each call below takes lines that are consecutive along the axis `across`. For tiny matrices
     * that is the batch axis, since a call for each matrix would cost more than its sums. */
    const bool is_tiny = size[0] * size[1] <= 64 && size[2] > size[1];
    const int32_t across = size[1] == 1 || is_tiny ? 2 : 1, outer = 3 - across;
    const bool is_interleaved =
        size[across] > 1 && tgblas_abs(main_stride[across]) < tgblas_abs(main_stride[0]);
    for (int64_t line = 0; line < size[across]; line += TGBLAS_SCAN_LINES)
        for (int64_t k = 0; k < size[outer]; k++) {
            const int64_t j = across == 1 ? line : k, item = across == 1 ? k : line;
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

/* The random numbers of uniform() and normal(), for both back ends.
 *
 * The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy
 * as 1, 2, 3", 2011), which maps a 128-bit counter and a 64-bit key to four random words. The key
 * is the seed. The four words serve a 2x2 tile of the matrix, so neighbours share the work in
 * either layout. The counter has the tile's position, and a stream number that says which call of
 * the text it is, its distribution and its precision. The words are the tile's values by rows. For
 * normal(), the Box-Muller transform is applied to each of the two rows. */
#ifndef TGBLAS_OPS_FORMULA_RANDOM_H
#define TGBLAS_OPS_FORMULA_RANDOM_H

#include "shared_code.h"

/* Returns the low word of a * b, and sets the high one. kernel_random.h has the GPU's version. */
#ifdef TGBLAS_HOST
static inline uint32_t tgblas_multiply_wide(uint32_t a, uint32_t b, uint32_t *high) {
    const uint64_t product = (uint64_t)a * b;
    *high = (uint32_t)(product >> 32);
    return (uint32_t)product;
}
#endif

/* clang-format off */
TGBLAS_HOST_DEVICE_CODE(tgblas_random,
    typedef struct { uint32_t at[4]; } tgblas_philox_words;

    enum { TGBLAS_PHILOX_ROUNDS = 10 };

    /* A double's low bits come from a second counter, which has this bit set in its last word. */
    enum { TGBLAS_SECOND_DRAW_BIT = 1 };

    static inline tgblas_philox_words tgblas_philox_round(tgblas_philox_words x, uint64_t key, uint32_t round) {
        const uint32_t key_0 = (uint32_t)key + round * 0x9E3779B9U,
                       key_1 = (uint32_t)(key >> 32) + round * 0xBB67AE85U;
        tgblas_philox_words next = {{0}};
        next.at[1] = tgblas_multiply_wide(x.at[2], 0xCD9E8D57U, &next.at[0]);
        next.at[3] = tgblas_multiply_wide(x.at[0], 0xD2511F53U, &next.at[2]);
        next.at[0] ^= x.at[1] ^ key_0;
        next.at[2] ^= x.at[3] ^ key_1;
        return next;
    }

    /* The counter of the tile that holds (row, col). Three words are the low bits of the position.
     * The last has, from its low end: TGBLAS_SECOND_DRAW_BIT, 1 bit for the precision, 1 for the
     * distribution, 9 for `call`, and then the high bits of the position. */
    static inline tgblas_philox_words tgblas_counter_at(uint64_t row, uint64_t col, uint64_t item,
                                                        uint32_t call, bool is_normal, bool is_single) {
        const uint32_t stream = (uint32_t)is_single << 1 | (uint32_t)is_normal << 2 | call << 3,
                       high = (uint32_t)(row >> 33 << 12 ^ col >> 33 << 19 ^ item >> 32 << 26);
        const tgblas_philox_words counter = {{(uint32_t)(row >> 1), (uint32_t)(col >> 1), (uint32_t)item, stream | high}};
        return counter;
    }

    /* A number in [0, 1), or in (0, 1] for the Box-Muller transform. A uniform float
     * has 24 bits. The transform gets all 32, and so reaches 6.7 standard deviations. */
    static inline float tgblas_uniform_float(uint32_t word, bool for_normal) {
        return for_normal ? (float)word * 0x1p-32F + 0x1p-33F : (float)(word >> 8) * 0x1p-24F;
    }

    /* The same with 53 bits. */
    static inline double tgblas_uniform_double(uint32_t high, uint32_t low, bool for_normal) {
        const double u = (double)((uint64_t)high << 21 | low >> 11) * 0x1p-53;
        return for_normal ? u + 0x1p-54 : u;
    }
)
/* clang-format on */

/* How many random calls the counter can tell apart. The longest text has room for fewer. */
enum { TGBLAS_MAX_RANDOM_CALLS = 512 };

#endif

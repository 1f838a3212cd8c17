/* The random numbers of uniform() and normal(), for both back ends.
 *
 * The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy
 * as 1, 2, 3", 2011), which maps a 128-bit counter and a 64-bit key to four random words. The key
 * is the seed. The four words serve a 2x2 tile of the matrix, so neighbours share the work in
 * either layout. The counter has the tile's position, and a stream number that says which call of
 * the text it is, its distribution and its precision. */
#ifndef TGBLAS_OPS_FORMULA_RANDOM_H
#define TGBLAS_OPS_FORMULA_RANDOM_H

#include "shared_code.h"

/* kernel_random.h has the GPU's versions of these two. */
#ifdef TGBLAS_HOST
static inline uint32_t tgblas_high_word(uint32_t a, uint32_t b) {
    return (uint32_t)((uint64_t)a * b >> 32);
}

/* The Box-Muller transform, of two uniform numbers in (0, 1]. */
static inline void tgblas_box_muller(double *pair, bool is_single) {
    const double angle = (pair[1] - 0.5) * 6.283185307179586,
                 radius = sqrt(-2 * (is_single ? (double)logf((float)pair[0]) : log(pair[0])));
    pair[0] = radius * (is_single ? (double)cosf((float)angle) : cos(angle));
    pair[1] = radius * (is_single ? (double)sinf((float)angle) : sin(angle));
}
#endif

/* clang-format off */
TGBLAS_HOST_DEVICE_TEMPLATE(tgblas_random,
    typedef struct { uint32_t at[4]; } tgblas_philox_words;

    static inline tgblas_philox_words tgblas_philox(tgblas_philox_words x, uint64_t key) {
        for (uint32_t round = 0; round < 10; round++) {
            const uint32_t key_0 = (uint32_t)key + round * 0x9E3779B9U,
                           key_1 = (uint32_t)(key >> 32) + round * 0xBB67AE85U;
            const tgblas_philox_words next = {{
                tgblas_high_word(x.at[2], 0xCD9E8D57U) ^ x.at[1] ^ key_0, x.at[2] * 0xCD9E8D57U,
                tgblas_high_word(x.at[0], 0xD2511F53U) ^ x.at[3] ^ key_1, x.at[0] * 0xD2511F53U}};
            x = next;
        }
        return x;
    }

    /* The values of a tile, by rows. */
    typedef struct { tgblas_part_type at[4]; } tgblas_random_tile;

    /* The tile that holds (row, col). The last word of the counter has, from its low end: 1 bit for
     * the second half of a double, 1 for the precision, 1 for the distribution, 9 for `call`, and
     * the bits of the position that its own three words lack. */
    static inline tgblas_random_tile tgblas_tile_at(uint64_t row, uint64_t col, uint64_t item, uint64_t seed,
                                                    uint32_t call, bool is_normal, bool is_single) {
        const uint32_t stream = (uint32_t)is_single << 1 | (uint32_t)is_normal << 2 | call << 3,
                       high = (uint32_t)(row >> 33 << 12 ^ col >> 33 << 19 ^ item >> 32 << 26);
        tgblas_philox_words counter = {{(uint32_t)(row >> 1), (uint32_t)(col >> 1), (uint32_t)item, stream | high}};
        const tgblas_philox_words first = tgblas_philox(counter, seed);
        counter.at[3] |= 1;
        const tgblas_philox_words second = is_single ? first : tgblas_philox(counter, seed);

        /* A uniform float has 24 bits. A normal one starts from 32, which reach 6.7 deviations. */
        tgblas_random_tile tile;
        for (int32_t i = 0; i < 4; i++) {
            const uint64_t wide = (uint64_t)first.at[i] << 21 | second.at[i] >> 11;
            const tgblas_part_type whole = is_single ? (tgblas_part_type)(float)(first.at[i] >> (is_normal ? 0 : 8))
                                                     : (tgblas_part_type)wide,
                                   unit = (tgblas_part_type)(!is_single ? 0x1p-53 : is_normal ? 0x1p-32 : 0x1p-24);
            tile.at[i] = is_normal ? whole * unit + unit / 2 : whole * unit;
        }
        for (int32_t i = 0; i < 4 && is_normal; i += 2) tgblas_box_muller(tile.at + i, is_single);
        return tile;
    }
)
/* clang-format on */

/* How many random calls the counter can tell apart. The longest text has room for fewer. */
enum { TGBLAS_MAX_RANDOM_CALLS = 512 };

#endif

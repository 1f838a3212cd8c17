/* Dividing a formula's pass among threads; lines.h has the words. The numbers are those that ran
 * fastest on an H100 in bench/formulas.c. */
#ifndef TGBLAS_OPS_FORMULA_CUDA_GEOMETRY_H
#define TGBLAS_OPS_FORMULA_CUDA_GEOMETRY_H

#include "../../backend/cuda/jit/block_reduce.h"
#include "instructions.h"
#include "kernel.h"

typedef struct {
    int64_t length, count; /* of the lines */
    bool across;           /* neighbouring threads have neighbouring lines */
    bool folded;           /* a line runs along two axes */
    bool crosswise;        /* elementwise work reads an operand in the other layout */
    bool edged, held;
    int64_t words; /* the 4-byte registers that hold one element of each input that is not shared */
    int64_t width, depth, sure, members, lines_in_block, parts;
} tgblas_division;

/* Sets what does not depend on packs. Returns how many of the widest elements fill one. */
static inline int64_t tgblas_choose_forms(const tgblas_formula_desc *desc, tgblas_division *d) {
    const tgblas_iteration_space *s = &desc->space;
    int64_t widest = 2;
    for (int32_t i = 0; i < s->operands; i++) {
        tgblas_operand *l = &s->of[i];
        const bool is_read = desc->code->read >> i & 1,
                   even = !d->folded || l->stride[1] == s->size[0] * l->stride[0];
        const bool shared = is_read && desc->reduced_rank && d->count > 1 && !l->stride[2] &&
                            (d->folded || !l->stride[1]);
        l->layout = even * TGBLAS_EVEN | (l->stride[0] == 1) * TGBLAS_TIGHT |
                    shared * TGBLAS_SHARED_BY_LINES;
        if (is_read || desc->code->written >> i & 1)
            widest = tgblas_max(widest, tgblas_size_of(l->type));
        if (is_read && !shared) d->words += tgblas_ceil_div(tgblas_size_of(l->type), 4);
    }
    return 16 >> __builtin_ctzll((uint64_t)widest);
}

/* Its address, counted in elements. */
static inline int64_t tgblas_place_in_memory(const tgblas_operand *l) {
    return (int64_t)((uintptr_t)l->data >> __builtin_ctzll((uint64_t)tgblas_size_of(l->type)));
}

/* Packs are aligned for the main operand. They must suit every output. */
static inline void tgblas_choose_packs(const tgblas_formula_desc *desc, tgblas_division *d) {
    const tgblas_iteration_space *s = &desc->space;
    const tgblas_pass_code *code = desc->code;
    const tgblas_operand *lead = &s->of[code->main_slot];
    const int64_t width = tgblas_choose_forms(desc, d), odd = width - 1,
                  nested = d->folded ? 0 : -1;
    const bool edged =
        (tgblas_place_in_memory(lead) | d->length | lead->stride[2] | (lead->stride[1] & nested)) &
        odd;
    uint64_t packed = 0;
    for (int32_t i = 0; i < s->operands; i++) {
        const tgblas_operand *l = &s->of[i];
        const int64_t apart = (tgblas_place_in_memory(l) ^ tgblas_place_in_memory(lead)) |
                              (l->stride[2] ^ lead->stride[2]) |
                              ((l->stride[1] ^ lead->stride[1]) & nested);
        const bool is_whole =
            l->layout & TGBLAS_EVEN || (!edged && !((l->stride[1] | s->size[0]) & odd));
        if (l->layout & TGBLAS_TIGHT && is_whole && !(apart & odd)) packed |= UINT64_C(1) << i;
    }
    packed &= code->read | code->written;
    /* Edges do not pay on short lines, nor on those that single elements can hold. They also give
     * each line its own order of summation. */
    const int64_t shortest = code->loops > 1 ? 8193 : 3 * width * width;
    if (!(packed >> code->main_slot & 1) || d->across || d->crosswise || code->written & ~packed ||
        code->guarded || (edged && (d->length < shortest || code->has_repeated_reduction)) ||
        width * code->instr_count > 2048)
        return;
    d->width = width;
    d->edged = edged;
    for (; packed; packed &= packed - 1) s->of[__builtin_ctzll(packed)].layout |= TGBLAS_PACKED;
}

/* Enough for the elements at both edges. */
static inline int64_t tgblas_members_for(const tgblas_division *d, int64_t depth) {
    return tgblas_max(tgblas_next_power_of_two(tgblas_ceil_div(d->length / d->width, depth)),
                      d->edged ? 2 * d->width : 1);
}

/* The least depth that holds the line, in eighths of the `deepest`, so that there are few classes.
 */
static inline void tgblas_hold_line(tgblas_division *d, int64_t deepest) {
    const int64_t packs = d->length / d->width, unit = packs <= 8 ? 1 : tgblas_ceil_div(deepest, 8);
    d->depth = tgblas_ceil_div(packs, d->members * unit) * unit;
    d->sure = tgblas_min(d->depth - unit, (packs - d->edged) / d->members);
    d->held = true;
}

/* How many elements a thread can keep in its registers. A long formula is unrolled less, so that
 * it compiles soon. */
static inline int64_t tgblas_most_held(const tgblas_pass_code *code, const tgblas_division *d) {
    const int64_t words = tgblas_max(d->words, tgblas_size_of(code->precision) / 4);
    const int64_t most = tgblas_min(32 / words, 2048 / code->instr_count);
    return tgblas_max(tgblas_next_power_of_two(most + 1) / 2, d->width);
}

/* A transposition has short groups, so that a block uses up the sectors that it touches on both
 * sides. Where each thread starts with slow double arithmetic, as in x * pow(beta, t), a
 * grid-stride loop spreads that cost over many elements. */
static inline void tgblas_divide_elementwise(tgblas_division *d, int64_t most,
                                             bool has_double_prologue) {
    d->depth = tgblas_min(d->width > 1 ? 2 : d->crosswise ? 4 : 8, most / d->width);
    d->members = tgblas_min(tgblas_members_for(d, d->depth), d->crosswise ? 8 : 256);
    d->lines_in_block = 256 / d->members;
    d->parts = tgblas_ceil_div(d->length / d->width, d->members * d->depth);
    d->held = !has_double_prologue || d->parts <= 1;
}

/* A line that is read again is held if a block can do that. Otherwise it has a processor to itself,
 * and so stays in the cache. */
static inline void tgblas_divide_along(tgblas_division *d, int64_t most, bool rereads) {
    const int64_t deepest = most / d->width, usual = tgblas_min(d->width > 1 ? 4 : 16, deepest);
    const int64_t depth = d->length / d->width > 256 * usual ? deepest : usual;
    d->members = tgblas_members_for(d, depth);
    if (d->members <= (rereads ? 1024 : 128)) {
        tgblas_hold_line(d, depth);
    } else {
        d->members = rereads ? 1024 : 256;
        d->depth = tgblas_min(usual * (rereads ? 2 : 1), deepest);
    }
    d->lines_in_block = tgblas_max(256 / d->members, 1);
}

/* A block has at least eight lines, which fill a sector. Where those are not aligned it has as many
 * as it can, because a sector that two blocks write is slow. */
static inline void tgblas_divide_across(tgblas_division *d, int64_t most, bool rereads,
                                        bool is_aligned) {
    const int64_t depth = tgblas_min(d->length <= 128 || !rereads ? 16 : 32, most);
    d->members = tgblas_ceil_div(d->length, depth);
    if (d->members <= (rereads ? 128 : 1)) {
        tgblas_hold_line(d, depth);
        const int64_t threads = is_aligned || d->members <= 8 ? 512 : 1024,
                      warps = threads / d->members / 32;
        d->lines_in_block = warps ? tgblas_min(32 * warps, 256) : d->members <= 64 ? 16 : 8;
        return;
    }
    const bool alone = !rereads && d->length <= 256 && d->count >= 1 << 17; /* a thread to a line */
    const int64_t threads = alone ? 256 : 512, widest = alone || rereads ? threads : 128;
    d->depth = tgblas_min(alone ? 8 : 16, most);
    d->lines_in_block = d->count < 4 * widest
                            ? tgblas_ceil_div(d->count, tgblas_ceil_div(d->count, widest))
                            : widest;
    d->members = threads / d->lines_in_block;
}

/* Lines that are too few to fill the GPU are parted among as many blocks as run at once, if each
 * then has two rounds. A later loop costs a launch, which a line that fits in the cache is spared.
 */
static inline void tgblas_choose_parts(tgblas_division *d, int64_t processors, bool rereads) {
    const int64_t groups = tgblas_ceil_div(d->count, d->lines_in_block),
                  rounds = d->length / (d->members * d->depth * d->width);
    if (rereads && !d->across &&
        (2 * groups > processors || d->length * tgblas_max(d->words, 1) <= 65536))
        return;
    const int64_t blocks =
        1024 * processors / tgblas_next_power_of_two(d->members * d->lines_in_block);
    d->parts = tgblas_max(
        tgblas_min(tgblas_min(blocks, TGBLAS_MAX_BLOCKS_PER_REDUCTION) / groups, rounds / 2), 1);
}

/* Shared memory has room for two outputs. */
static inline void tgblas_choose_staging(const tgblas_formula_desc *desc,
                                         const tgblas_division *d) {
    const tgblas_pass_code *code = desc->code;
    if (!d->held || d->across || d->edged || d->parts > 1 || d->depth == 1 || d->count == 1 ||
        (!d->folded && desc->space.size[1] > 1))
        return;
    for (int32_t i = 0, staged = 0; i < desc->space.operands && staged < 2; i++) {
        tgblas_operand *l = &desc->space.of[i];
        const int64_t pack = d->width * tgblas_size_of(l->type);
        if ((code->written & ~code->guarded) >> i & 1 && l->layout & TGBLAS_EVEN &&
            l->layout & TGBLAS_TIGHT && l->stride[2] == d->length && d->members < 32 &&
            d->members * pack < 128 && d->depth * pack <= 64) {
            l->layout |= TGBLAS_STAGED;
            staged++;
        }
    }
}

/* Also sets the operands' forms. Elementwise work takes its first two axes as one line, unless the
 * first is long enough by itself. */
static inline void tgblas_divide_pass(const tgblas_formula_desc *desc, int64_t processors,
                                      tgblas_division *d) {
    const tgblas_iteration_space *s = &desc->space;
    const tgblas_pass_code *code = desc->code;
    memset(d, 0, sizeof *d);
    d->across = tgblas_lines_are_interleaved(desc);
    for (int32_t i = 0;
         i < s->operands && !desc->reduced_rank && s->size[0] >= 8 && s->size[1] >= 8; i++)
        d->crosswise |= code->read >> i & 1 && tgblas_abs(s->of[i].stride[1]) == 1 &&
                        tgblas_abs(s->of[i].stride[0]) > 1;
    d->folded = s->size[1] > 1 && (desc->reduced_rank ? desc->reduced_rank == 2
                                                      : !d->crosswise && s->size[0] < 16384);
    d->length = s->size[0] * (d->folded ? s->size[1] : 1);
    d->count = s->size[2] * (d->folded ? 1 : s->size[1]);
    d->width = d->parts = 1;
    tgblas_choose_packs(desc, d);

    const int64_t most = tgblas_most_held(code, d);
    const bool rereads = code->loops > 1;
    if (!desc->reduced_rank)
        tgblas_divide_elementwise(d, most, code->has_double_prologue);
    else if (d->across)
        tgblas_divide_across(d, most, rereads, s->of[code->main_slot].stride[0] % 8 == 0);
    else
        tgblas_divide_along(d, most, rereads);
    if (!d->held) tgblas_choose_parts(d, processors, rereads);
    tgblas_choose_staging(desc, d);
}

/* How many threads a processor should hold. The more, the fewer registers each may have. */
static inline int64_t tgblas_resident_threads(const tgblas_pass_code *code,
                                              const tgblas_division *d) {
    const int64_t values = tgblas_max(d->words, 1) * (d->depth * d->width + d->edged);
    if (code->instr_count > 64 || !code->reductions || values > 13) return 1024;
    return values > 6 || (code->loops > 1 && !d->held) ? 1536 : 2048;
}

#endif

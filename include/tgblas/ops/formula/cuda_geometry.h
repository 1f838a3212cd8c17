/* The launch geometry of a formula's pass: vector width, elements per thread, threads per line,
 * lines per block and blocks per line. kernel.h explains these terms. Start at
 * tgblas_choose_geometry, near the end. */
#ifndef TGBLAS_OPS_FORMULA_CUDA_GEOMETRY_H
#define TGBLAS_OPS_FORMULA_CUDA_GEOMETRY_H

#include "../../backend/cuda/jit/block_reduce.h"
#include "../../backend/cuda/tuning.h"
#include "instructions.h"
#include "kernel.h"

typedef struct {
    int64_t length, line_count;
    bool is_general;  /* see cuda_general_geometry.h */
    bool interleaved; /* adjacent lines are closer in memory than a line's own elements */
    bool
        line_spans_two_axes; /* a line runs over axes 0 and 1; otherwise axes 1 and 2 count lines */
    bool transposes;         /* an elementwise pass reads an operand in the other layout */
    bool shares_random;      /* see kernel_random.h */
    bool rereads;            /* the pass has several loops over each line */
    bool peeled;             /* lines have elements outside their aligned packs */
    bool one_iteration;      /* each thread runs each loop's body once */
    int64_t input_registers; /* for one element of each input that is not broadcast */
    int64_t width;           /* elements in a pack; 1 if the pass is not vectorised */
    int64_t packs;           /* per thread and iteration */
    int64_t full_packs;      /* how many of those lie within the line for every lane */
    int64_t lanes;           /* threads per line */
    int64_t lines_per_block;
    int64_t splits; /* blocks per line */
} tgblas_pass_geometry;

/* Sets the operands' layout flags that do not depend on alignment, and g->input_registers. Returns
 * the vector width for the widest element type. */
static inline int64_t tgblas_classify_slots(const tgblas_formula_desc *desc,
                                            tgblas_pass_geometry *g) {
    const tgblas_iteration_space *s = &desc->space;
    int64_t widest = TGBLAS_FORMULA_PACK_BYTES / TGBLAS_FORMULA_MAX_WIDTH;
    for (int32_t i = 0; i < s->operands; i++) {
        tgblas_operand *x = &s->of[i];
        const bool is_read = desc->code->read >> i & 1;
        /* The product is unsigned because a number keeps its value, of any size, in stride[0]. */
        const bool has_single_stride =
            !g->line_spans_two_axes ||
            (uint64_t)x->stride[1] == (uint64_t)s->size[0] * (uint64_t)x->stride[0];
        const bool is_broadcast = is_read && desc->reduced_rank && g->line_count > 1 &&
                                  !x->stride[2] && (g->line_spans_two_axes || !x->stride[1]);
        x->layout = has_single_stride * TGBLAS_LINE_SINGLE_STRIDE |
                    (x->stride[0] == 1) * TGBLAS_LINE_CONTIGUOUS |
                    is_broadcast * TGBLAS_LINE_BROADCAST;
        if (is_read || desc->code->written >> i & 1)
            widest = tgblas_max(widest, tgblas_size_of(x->type));
        if (is_read && !is_broadcast)
            g->input_registers += tgblas_ceil_div(tgblas_size_of(x->type), 4);
    }
    return TGBLAS_FORMULA_PACK_BYTES >> TGBLAS_TRAILING_ZEROS((uint64_t)widest);
}

static inline int64_t tgblas_address_in_elements(const tgblas_operand *x) {
    return (int64_t)((uintptr_t)x->data >>
                     TGBLAS_TRAILING_ZEROS((uint64_t)tgblas_size_of(x->type)));
}

/* Sets g->width and g->peeled, and flags the operands that are accessed by whole packs. Packs are
 * aligned for the main operand. The pass is vectorised only if every output has the same alignment;
 * an input that does not is loaded element by element. */
static inline void tgblas_vectorise_pass(const tgblas_formula_desc *desc, tgblas_pass_geometry *g) {
    const tgblas_iteration_space *s = &desc->space;
    const tgblas_pass_code *code = desc->code;
    const tgblas_operand *lead = &s->of[code->main_slot];
    const int64_t width = tgblas_classify_slots(desc, g), low_bits = width - 1;
    const int64_t axis_1_mask =
        g->line_spans_two_axes ? 0 : -1; /* whether stride[1] moves a line's start */
    const bool peeled = (tgblas_address_in_elements(lead) | g->length | lead->stride[2] |
                         (lead->stride[1] & axis_1_mask)) &
                        low_bits;
    uint64_t vectorised = 0;
    for (int32_t i = 0; i < s->operands; i++) {
        const tgblas_operand *x = &s->of[i];
        const int64_t misalignment =
            (tgblas_address_in_elements(x) ^ tgblas_address_in_elements(lead)) |
            (x->stride[2] ^ lead->stride[2]) | ((x->stride[1] ^ lead->stride[1]) & axis_1_mask);
        /* In a 2-D line with padding, no pack may straddle two rows. */
        const bool has_whole_packs = x->layout & TGBLAS_LINE_SINGLE_STRIDE ||
                                     (!peeled && !((x->stride[1] | s->size[0]) & low_bits));
        if (x->layout & TGBLAS_LINE_CONTIGUOUS && has_whole_packs && !(misalignment & low_bits))
            vectorised |= UINT64_C(1) << i;
    }
    vectorised &= code->read | code->written;
    if (!(vectorised >> code->main_slot & 1) || g->interleaved || g->transposes ||
        code->written & ~vectorised || code->masked ||
        width * code->instr_count > TGBLAS_FORMULA_MAX_UNROLLED)
        return;
    /* Peeling gives each line its own order of summation, which a repeated reduction forbids. */
    const int64_t shortest = g->rereads ? TGBLAS_FORMULA_MIN_PEELED_REREAD_LENGTH
                                        : TGBLAS_FORMULA_MIN_PEELED_PACKS * width * width;
    if (peeled && (g->length < shortest || code->has_repeated_reduction)) return;
    if (g->shares_random && (peeled || width < 4)) return;
    g->width = width;
    g->peeled = peeled;
    for (; vectorised; vectorised &= vectorised - 1)
        s->of[TGBLAS_TRAILING_ZEROS(vectorised)].layout |= TGBLAS_LINE_VECTORISED;
}

/* The lanes that cover a line in one iteration of that many packs each: a power of two, and enough
 * to take one peeled element each. */
static inline int64_t tgblas_lanes_to_cover(const tgblas_pass_geometry *g, int64_t packs) {
    return tgblas_max(tgblas_next_power_of_two(tgblas_ceil_div(g->length / g->width, packs)),
                      g->peeled ? 2 * g->width : 1);
}

/* Keeps the whole line in the registers of g->lanes threads, with as few packs each as the length
 * classes up to max_packs allow. */
static inline void tgblas_fit_in_registers(tgblas_pass_geometry *g, int64_t max_packs) {
    const int64_t line_packs = g->length / g->width;
    const int64_t unit = line_packs <= TGBLAS_FORMULA_LENGTH_CLASSES
                             ? 1
                             : tgblas_ceil_div(max_packs, TGBLAS_FORMULA_LENGTH_CLASSES);
    g->packs = tgblas_ceil_div(line_packs, g->lanes * unit) * unit;
    g->full_packs = tgblas_min(g->packs - unit, (line_packs - g->peeled) / g->lanes);
    g->one_iteration = true;
}

/* The most elements that a thread may have in an iteration: a power of two, at least a pack. */
static inline int64_t tgblas_max_tile_elements(const tgblas_pass_code *code,
                                               const tgblas_pass_geometry *g) {
    const int64_t registers = tgblas_max(g->input_registers, tgblas_size_of(code->precision) / 4);
    const int64_t limit = tgblas_min(TGBLAS_FORMULA_TILE_REGISTERS / registers,
                                     TGBLAS_FORMULA_MAX_UNROLLED / code->instr_count);
    return tgblas_max(tgblas_next_power_of_two(limit + 1) / 2, g->width);
}

/* A pass with no reduction has as many blocks as give each thread one iteration. But where each
 * thread starts with slow double arithmetic, as in x * pow(beta, t), a grid-stride loop spreads
 * that cost over many elements. */
static inline void tgblas_elementwise_geometry(tgblas_pass_geometry *g, int64_t max_elements,
                                               bool has_double_prologue) {
    const int64_t packs = g->width > 1    ? TGBLAS_FORMULA_MAP_PACKS
                          : g->transposes ? TGBLAS_FORMULA_TRANSPOSE_ELEMENTS
                                          : TGBLAS_FORMULA_MAP_ELEMENTS;
    g->packs = tgblas_min(packs, max_elements / g->width);
    g->lanes =
        tgblas_min(tgblas_lanes_to_cover(g, g->packs),
                   g->transposes ? TGBLAS_FORMULA_TRANSPOSE_LANES : TGBLAS_FORMULA_BLOCK_THREADS);
    g->lines_per_block = TGBLAS_FORMULA_BLOCK_THREADS / g->lanes;
    g->splits = tgblas_ceil_div(g->length / g->width, g->lanes * g->packs);
    g->one_iteration = !has_double_prologue || g->splits <= 1;
}

/* Whether an elementwise pass suits the geometry that kernel_random.h describes. */
static inline bool tgblas_can_share_random(const tgblas_formula_desc *desc) {
    const tgblas_pass_code *code = desc->code;
    return code->random_calls && code->random_calls <= TGBLAS_FORMULA_SHARED_RANDOM_MAX_CALLS &&
           !desc->reduced_rank && !code->has_double_prologue &&
           desc->space.size[0] >= TGBLAS_FORMULA_SHARED_RANDOM_MIN_LENGTH &&
           4 * code->instr_count <= TGBLAS_FORMULA_MAX_UNROLLED;
}

/* The geometry for shared random tiles. If two lines share a warp, it marks the position along axis
 * 1 as PAIRED. */
static inline void tgblas_shared_random_geometry(const tgblas_formula_desc *desc,
                                                 tgblas_pass_geometry *g, int64_t max_elements) {
    const tgblas_iteration_space *s = &desc->space;
    const bool pairs = g->line_count >= TGBLAS_FORMULA_MIN_PAIRED_LINES &&
                       (s->size[2] == 1 || s->size[1] % 2 == 0);
    for (int32_t i = 0; i < s->operands && pairs; i++)
        if (!s->of[i].data && s->of[i].stride[1] == 1) s->of[i].layout |= TGBLAS_LINE_PAIRED;
    const int64_t bytes = g->length < TGBLAS_FORMULA_RANDOM_LONG_LINE
                              ? TGBLAS_FORMULA_RANDOM_BYTES
                              : 2 * TGBLAS_FORMULA_RANDOM_BYTES,
                  elements =
                      tgblas_min(bytes / tgblas_size_of(desc->code->precision), max_elements);
    g->packs = tgblas_max(tgblas_max(elements, 4) / g->width, 1);
    g->lanes = tgblas_min(tgblas_max(tgblas_lanes_to_cover(g, g->packs), g->width > 1 ? 1 : 2),
                          pairs ? 16 : TGBLAS_FORMULA_BLOCK_THREADS);
    g->lines_per_block = TGBLAS_FORMULA_BLOCK_THREADS / g->lanes;
    g->splits = tgblas_ceil_div(g->length / g->width, g->lanes * g->packs);
    g->one_iteration = true;
}

/* Reductions along memory. A line that is reread stays in registers if one block can hold it.
 * Otherwise it gets the largest block, and so a multiprocessor's cache to itself. */
static inline void tgblas_contiguous_reduction_geometry(tgblas_pass_geometry *g,
                                                        int64_t max_elements) {
    const int64_t max_packs = max_elements / g->width;
    const int64_t usual = tgblas_min(
        g->width > 1 ? TGBLAS_FORMULA_ALONG_PACKS : TGBLAS_FORMULA_ALONG_ELEMENTS, max_packs);
    const int64_t packs =
        g->length / g->width > TGBLAS_FORMULA_BLOCK_THREADS * usual ? max_packs : usual;
    g->lanes = tgblas_lanes_to_cover(g, packs);
    if (g->lanes <=
        (g->rereads ? TGBLAS_FORMULA_MAX_BLOCK_THREADS : TGBLAS_FORMULA_ALONG_MAX_LANES)) {
        tgblas_fit_in_registers(g, packs);
    } else {
        g->lanes = g->rereads ? TGBLAS_FORMULA_MAX_BLOCK_THREADS : TGBLAS_FORMULA_BLOCK_THREADS;
        g->packs =
            tgblas_min(usual * (g->rereads ? TGBLAS_FORMULA_ALONG_REREAD_FACTOR : 1), max_packs);
    }
    g->lines_per_block = tgblas_max(TGBLAS_FORMULA_BLOCK_THREADS / g->lanes, 1);
}

/* How many interleaved lines a block keeps in registers: whole warps of them if it can, and
 * otherwise enough to fill two sectors or one. */
static inline int64_t tgblas_interleaved_lines_per_block(int64_t lanes, bool is_aligned) {
    const int64_t threads = is_aligned || lanes <= TGBLAS_FORMULA_INTERLEAVED_FEW_LANES
                                ? TGBLAS_FORMULA_INTERLEAVED_THREADS
                                : TGBLAS_FORMULA_MAX_BLOCK_THREADS;
    const int64_t warps = threads / lanes / 32, sector = TGBLAS_FORMULA_SECTOR_ELEMENTS;
    if (warps) return tgblas_min(32 * warps, TGBLAS_FORMULA_INTERLEAVED_MAX_LINES);
    return 2 * sector * lanes <= TGBLAS_FORMULA_MAX_BLOCK_THREADS ? 2 * sector : sector;
}

/* Reductions of interleaved lines, which are never vectorised. They stay in registers if one thread
 * can hold a line; or, when reread, if one block can hold a sector's worth of lines. */
static inline void tgblas_interleaved_geometry(tgblas_pass_geometry *g, int64_t max_elements,
                                               bool is_aligned) {
    const bool is_long = g->rereads && g->length >= TGBLAS_FORMULA_INTERLEAVED_LONG_LINE;
    const int64_t elements = tgblas_min(is_long ? TGBLAS_FORMULA_INTERLEAVED_LONG_ELEMENTS
                                                : TGBLAS_FORMULA_INTERLEAVED_ELEMENTS,
                                        max_elements);
    g->lanes = tgblas_ceil_div(g->length, elements);
    if (g->lanes <=
        (g->rereads ? TGBLAS_FORMULA_MAX_BLOCK_THREADS / TGBLAS_FORMULA_SECTOR_ELEMENTS : 1)) {
        tgblas_fit_in_registers(g, elements);
        g->lines_per_block = tgblas_interleaved_lines_per_block(g->lanes, is_aligned);
        return;
    }
    const bool is_serial = !g->rereads && g->length <= TGBLAS_FORMULA_SERIAL_MAX_LENGTH &&
                           g->line_count >= TGBLAS_FORMULA_SERIAL_MIN_LINES;
    const int64_t threads =
        is_serial ? TGBLAS_FORMULA_BLOCK_THREADS : TGBLAS_FORMULA_INTERLEAVED_THREADS;
    const int64_t max_lines =
        is_serial || g->rereads ? threads : TGBLAS_FORMULA_INTERLEAVED_STREAMED_LINES;
    g->packs =
        tgblas_min(is_serial ? TGBLAS_FORMULA_SERIAL_ELEMENTS : TGBLAS_FORMULA_INTERLEAVED_ELEMENTS,
                   max_elements);
    g->lines_per_block =
        g->line_count < TGBLAS_FORMULA_INTERLEAVED_FEW_BLOCKS * max_lines
            ? tgblas_ceil_div(g->line_count, tgblas_ceil_div(g->line_count, max_lines))
            : max_lines;
    g->lanes = threads / g->lines_per_block;
}

/* Lines that are too few to fill the GPU are split among as many blocks as can run at once. */
static inline void tgblas_split_lines(tgblas_pass_geometry *g, int64_t multiprocessors) {
    const int64_t line_blocks = tgblas_ceil_div(g->line_count, g->lines_per_block),
                  iterations = g->length / (g->lanes * g->packs * g->width);
    if (g->rereads && !g->interleaved &&
        (TGBLAS_FORMULA_SPLIT_MIN_SMS * line_blocks > multiprocessors ||
         g->length * tgblas_max(g->input_registers, 1) <= TGBLAS_FORMULA_CACHED_WORDS))
        return;
    const int64_t resident = TGBLAS_FORMULA_SPLIT_THREADS_PER_SM * multiprocessors /
                             tgblas_next_power_of_two(g->lanes * g->lines_per_block);
    const int64_t blocks = tgblas_min(resident, TGBLAS_MAX_BLOCKS_PER_REDUCTION);
    g->splits = tgblas_max(
        tgblas_min(blocks / line_blocks, iterations / TGBLAS_FORMULA_SPLIT_MIN_ITERATIONS), 1);
}

/* Flags the outputs to store through shared memory: those with short, adjacent lines, of which a
 * warp has several. */
static inline void tgblas_choose_smem_stores(const tgblas_formula_desc *desc,
                                             const tgblas_pass_geometry *g) {
    const tgblas_pass_code *code = desc->code;
    const int32_t line_axis = g->shares_random && desc->space.size[2] == 1 ? 1 : 2;
    if (!g->one_iteration || g->interleaved || g->peeled || g->splits > 1 || g->packs == 1 ||
        g->line_count == 1 || desc->space.size[line_axis] != g->line_count)
        return;
    for (int32_t i = 0, chosen = 0;
         i < desc->space.operands && chosen < TGBLAS_FORMULA_MAX_SMEM_STORES; i++) {
        tgblas_operand *x = &desc->space.of[i];
        const int64_t pack_bytes = g->width * tgblas_size_of(x->type);
        if ((code->written & ~code->masked) >> i & 1 && x->layout & TGBLAS_LINE_SINGLE_STRIDE &&
            x->layout & TGBLAS_LINE_CONTIGUOUS && x->stride[line_axis] == g->length &&
            g->lanes < 32 && g->lanes * pack_bytes < TGBLAS_FORMULA_COALESCED_BYTES &&
            g->packs * pack_bytes <= TGBLAS_FORMULA_MAX_SMEM_STORE_BYTES) {
            x->layout |= TGBLAS_LINE_STORE_VIA_SMEM;
            chosen++;
        }
    }
}

/* Whether an elementwise pass, of at least a sector each way, reads an operand that is contiguous
 * along axis 1 and not along axis 0. */
static inline bool tgblas_pass_transposes(const tgblas_formula_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    if (desc->reduced_rank || tgblas_min(s->size[0], s->size[1]) < TGBLAS_FORMULA_SECTOR_ELEMENTS)
        return false;
    for (int32_t i = 0; i < s->operands; i++)
        if (desc->code->read >> i & 1 && tgblas_abs(s->of[i].stride[1]) == 1 &&
            tgblas_abs(s->of[i].stride[0]) > 1)
            return true;
    return false;
}

/* Whether an elementwise pass takes its first two axes as one line. If an operand has gaps between
 * its rows, as a shifted view has, that costs a division for each element. */
static inline bool tgblas_should_flatten(const tgblas_formula_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    bool has_gaps = false;
    for (int32_t i = 0; i < s->operands; i++)
        has_gaps |= (desc->code->read | desc->code->written) >> i & 1 && s->of[i].stride[0] == 1 &&
                    s->of[i].stride[1] && s->of[i].stride[1] != s->size[0];
    return s->size[0] < (has_gaps ? TGBLAS_FORMULA_LONG_AXIS_WITH_GAPS : TGBLAS_FORMULA_LONG_AXIS);
}

/* Fills *g, and sets the layout flags of the descriptor's operands. */
static inline void tgblas_choose_geometry(const tgblas_formula_desc *desc, int64_t multiprocessors,
                                          tgblas_pass_geometry *g) {
    const tgblas_iteration_space *s = &desc->space;
    const tgblas_pass_code *code = desc->code;
    memset(g, 0, sizeof *g);
    g->interleaved = tgblas_lines_are_interleaved(desc);
    g->transposes = tgblas_pass_transposes(desc);
    g->shares_random = !g->transposes && tgblas_can_share_random(desc);
    g->rereads = code->loops > 1;
    g->line_spans_two_axes =
        s->size[1] > 1 &&
        (desc->reduced_rank ? desc->reduced_rank == 2
                            : !g->transposes && !g->shares_random && tgblas_should_flatten(desc));
    g->length = s->size[0] * (g->line_spans_two_axes ? s->size[1] : 1);
    g->line_count = s->size[2] * (g->line_spans_two_axes ? 1 : s->size[1]);
    g->width = g->splits = 1;
    tgblas_vectorise_pass(desc, g);

    const int64_t max_elements = tgblas_max_tile_elements(code, g);
    if (g->shares_random)
        tgblas_shared_random_geometry(desc, g, max_elements);
    else if (!desc->reduced_rank)
        tgblas_elementwise_geometry(g, max_elements, code->has_double_prologue);
    else if (g->interleaved)
        tgblas_interleaved_geometry(
            g, max_elements,
            s->of[code->main_slot].stride[0] % TGBLAS_FORMULA_SECTOR_ELEMENTS == 0);
    else
        tgblas_contiguous_reduction_geometry(g, max_elements);
    if (!g->one_iteration) tgblas_split_lines(g, multiprocessors);
    tgblas_choose_smem_stores(desc, g);
}

/* The occupancy to compile for, in threads per multiprocessor. */
static inline int64_t tgblas_pass_occupancy(const tgblas_pass_code *code,
                                            const tgblas_pass_geometry *g) {
    const int64_t registers = tgblas_max(g->input_registers, 1) * (g->packs * g->width + g->peeled);
    if (g->is_general || code->instr_count > TGBLAS_FORMULA_SHORT_PASS_INSTRS ||
        !code->reductions || registers > TGBLAS_FORMULA_MID_OCCUPANCY_REGISTERS)
        return TGBLAS_FORMULA_LOW_OCCUPANCY;
    return registers > TGBLAS_FORMULA_HIGH_OCCUPANCY_REGISTERS || (g->rereads && !g->one_iteration)
               ? TGBLAS_FORMULA_MID_OCCUPANCY
               : TGBLAS_FORMULA_HIGH_OCCUPANCY;
}

#endif

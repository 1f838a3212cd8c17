/* The plan of a formula's kernel, which is the pieces of lines.h and tallies.h, and generated text.
 */
#ifndef TGBLAS_OPS_FORMULA_CUDA_H
#define TGBLAS_OPS_FORMULA_CUDA_H

#include "../../backend/cuda/jit/launcher.h"
#include "cuda_codegen.h"
#include "cuda_geometry.h"
#include "kernel_math.h"
#include "kernel_reductions.h"

static inline cublasStatus_t tgblas_run_formula_pass(tgblas_device *device,
                                                     const tgblas_formula_desc *desc) {
    const tgblas_iteration_space *s = &desc->space;
    const tgblas_pass_code *code = desc->code;
    tgblas_division d;
    tgblas_divide_pass(desc, tgblas_multiprocessor_count(device), &d);
    const int64_t groups = tgblas_ceil_div(d.count, d.lines_in_block), fold = s->size[!d.folded];
    tgblas_lines lines = {d.length,
                          d.count,
                          fold,
                          UINT64_MAX / (uint64_t)fold,
                          NULL,
                          (uint32_t)groups,
                          (uint32_t)d.parts,
                          0,
                          {desc->error_flags[0], desc->error_flags[1], desc->error_flags[2]}};
    if (d.parts > 1 && code->reductions) {
        lines.states =
            desc->workspace(desc->call, (size_t)(code->reductions * (d.parts + 1) * d.count * 16));
        if (!lines.states) return CUBLAS_STATUS_ALLOC_FAILED;
    }

    const int64_t threads = tgblas_max(tgblas_next_power_of_two(d.members * d.lines_in_block), 256);
    const char *const fragments[] = {
        tgblas_intrinsics_source(), tgblas_error_flag_source(), tgblas_raise_error_source(),
        tgblas_lines_source(),      tgblas_line_form_source(),  tgblas_share_source(),
        tgblas_round_source(),      tgblas_numbers_source(),    tgblas_tallies_source(),
        tgblas_merge_source(),      tgblas_meeting_source()};
    const tgblas_constant constants[] = {
        {"ACROSS", d.across},                    /* a group is a column of its block, not a row */
        {"NESTED", !d.folded && s->size[1] > 1}, /* the lines are counted by two axes */
        /* Neighbouring blocks have one part of different lines, and so share a broadcast input. */
        {"ABREAST", d.across || (!desc->reduced_rank && !d.crosswise && groups <= 64)},
        /* A block's warps keep together, and so write each sector at one time. */
        {"IN_STEP", d.across && !d.held && code->loops > 1},
        {"HELD", d.held},
        {"PARTED", d.parts > 1},
        {"EDGED", d.edged},
        {"MAIN", code->main_slot}, /* the operand for which packs are aligned */
        {"WIDTH", (int32_t)d.width},
        {"DEPTH", (int32_t)d.depth},
        {"SURE", (int32_t)d.sure}, /* packs that every member has */
        {"LOOPS", code->loops},
        {"THREADS", (int32_t)threads},
        {"BLOCKS", (int32_t)(tgblas_resident_threads(code, &d) / threads)},
        {"MOST_PARTS", TGBLAS_MAX_BLOCKS_PER_REDUCTION},
    };
    const tgblas_generator generator = {tgblas_write_pass, code, code->compiled};
    const tgblas_kernel kernel = {
        "formula", TGBLAS_LIST(fragments), TGBLAS_LIST(constants), s->of, s->operands, &generator};
    const tgblas_grid grid = {desc->dry_run ? 0 : groups * d.parts,
                              (uint32_t)(d.across ? d.lines_in_block : d.members),
                              (uint32_t)(d.across ? d.members : d.lines_in_block)};
    const void *arguments[] = {s->of, &lines};
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (; !status && lines.loop < (d.parts > 1 ? code->loops : 1); lines.loop++)
        status = tgblas_launch(device, &kernel, grid, arguments);
    return status;
}

#endif

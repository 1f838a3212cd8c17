#include "view_chain.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/random.h"

location locate(const view_chain *r, int64_t row, int64_t col, int64_t item) {
    location at = {0};
    for (int32_t i = r->length - 1; i >= 0; i--) {
        const step *s = &r->steps[i];
        const int64_t *arg = s->arg, old_row = row;
        int64_t *index = s->along_row ? &col : &row;
        switch (s->kind) {
        case STEP_VECTOR: at.position += row * arg[1]; break;
        case STEP_COL_MAJOR: at.position += row + col * (arg[2] ? arg[2] : arg[0]); break;
        case STEP_ROW_MAJOR: at.position += col + row * (arg[2] ? arg[2] : arg[1]); break;
        case STEP_BLOCK: row += arg[0], col += arg[1]; break;
        case STEP_ROW: row = arg[0]; break;
        case STEP_COL: col = arg[0]; break;
        case STEP_DIAG: col = row; break;
        case STEP_SLICE: *index = arg[0] + *index * arg[2]; break;
        case STEP_REVERSED: *index = s->rows * s->cols - 1 - *index; break;
        case STEP_FLAT: at.position += row, row = col = 0; break;
        case STEP_ADJOINT: at.conjugated = !at.conjugated, row = col, col = old_row; break;
        case STEP_TRANSPOSED: row = col, col = old_row; break;
        case STEP_BATCH: at.position += item * arg[1]; break;
        case STEP_ITEM: item = arg[0]; break;
        case STEP_LOWER: at.outside = row < col; break;
        case STEP_UPPER: at.outside = row > col; break;
        case STEP_UNIT: at.unit = row == col; break;
        case STEP_READONLY: break;
        }
    }
    return at;
}

reach reach_of(const view_chain *r) {
    if (!r->rows || !r->cols || !r->count) return (reach){0, 0};
    reach ends = {INT64_MAX, INT64_MIN};
    for (int32_t corner = 0; corner < 8; corner++) {
        const location at = locate(r, corner & 1 ? r->rows - 1 : 0, corner & 2 ? r->cols - 1 : 0,
                                   corner & 4 ? r->count - 1 : 0);
        ends = (reach){smaller(ends.lowest, at.position), larger(ends.highest, at.position)};
    }
    return ends;
}

static const struct {
    const char *name;
    int32_t arguments;
} macros[] = {
    [STEP_VECTOR] = {"vector", 2},
    [STEP_COL_MAJOR] = {"col_major", 3},
    [STEP_ROW_MAJOR] = {"row_major", 3},
    [STEP_BLOCK] = {"block", 4},
    [STEP_ROW] = {"row", 1},
    [STEP_COL] = {"col", 1},
    [STEP_DIAG] = {"diag", 0},
    [STEP_SLICE] = {"slice", 3},
    [STEP_REVERSED] = {"reversed", 0},
    [STEP_FLAT] = {"flat", 0},
    [STEP_TRANSPOSED] = {"transposed", 0},
    [STEP_ADJOINT] = {"adjoint", 0},
    [STEP_BATCH] = {"batch", 2},
    [STEP_ITEM] = {"item", 1},
    [STEP_LOWER] = {"lower", 0},
    [STEP_UPPER] = {"upper", 0},
    [STEP_UNIT] = {"unit", 0},
    [STEP_READONLY] = {"readonly", 0},
};

void format_view_chain(const view_chain *r, char *text, size_t room) {
    size_t used = 0;
    for (int32_t i = 0; i < r->length && used < room; i++) {
        const step *s = &r->steps[i];
        char list[96] = "";
        size_t filled = 0;
        for (int32_t a = 0; a < macros[s->kind].arguments; a++)
            filled += (size_t)snprintf(list + filled, sizeof list - filled, "%s%" PRId64,
                                       a ? ", " : "", s->arg[a]);
        used += (size_t)snprintf(text + used, room - used, "%s%s(%s)", i ? "." : "",
                                 macros[s->kind].name, list);
    }
}

/* Where a problem's operands lie in its one allocation. Signalling NaN fills the space around and
 * between their elements. */
#include "problem.h"

typedef struct {
    bool by_rows;
    int64_t padding;
    int64_t step; /* between the elements of a column, or of a row if by_rows */
} storage;

/* Of A, the left factor and the right factor. */
static const storage storages[ARRANGEMENTS][3] = {
    [BY_COLUMNS] = {{false, 0, 1}, {false, 0, 1}, {false, 0, 1}},
    [BY_ROWS] = {{true, 0, 1}, {true, 0, 1}, {true, 0, 1}},
    [MIXED] = {{true, 1, 1}, {false, 3, 1}, {true, 1, 1}},
    [ADJOINT] = {{false, 3, 1}, {true, 1, 1}, {false, 1, 1}},
    [STRIDED] = {{false, 1, 2}, {true, 1, 3}, {false, 1, 2}},
};

static block add_block(problem *p, size_t size, int64_t rows, int64_t cols, int64_t count,
                       storage s) {
    const int64_t ld = larger(s.by_rows ? cols : rows, 1) * s.step + s.padding,
                  along = ld * (s.by_rows ? rows : cols) + s.padding;
    const bool backwards = p->arrangement == STRIDED && count > 1;
    const size_t start = p->bytes + (size_t)s.padding * size;
    p->bytes = ((start + (size_t)(along * count) * size) / GAP + 2) * GAP;
    return (block){start + (backwards ? (size_t)((count - 1) * along) * size : 0),
                   rows,
                   cols,
                   count,
                   s.by_rows ? ld : s.step,
                   s.by_rows ? s.step : ld,
                   backwards ? -along : along};
}

static block add_vectors(problem *p, size_t size, int64_t n, int64_t count) {
    const storage s = storages[p->arrangement][0];
    block b = add_block(p, size, n, 1, count, (storage){false, s.padding, s.step});
    if (p->arrangement == STRIDED && n > 0) {
        b.offset += (size_t)((n - 1) * b.down) * size;
        b.down = -b.down;
    }
    return b;
}

/* What eigh must not read is NaN in every second matrix, and in the others a plausible number. */
static void store_a(const problem *p, int64_t item) {
    const strided_matrix a = matrix_a(p, item), stored = item_of(p->type, p->before, &p->A, item);
    const double junk = (p->first_kind + item) / 2 % 2 ? 7 : NAN;
    FOR_EACH(&stored, i, j) {
        const exact entry = is_conjugated(p) ? conjl(get(&a, i, j)) : get(&a, i, j);
        long double parts[] = {creall(entry), cimagl(entry)};
        if (p->call == EIGH && (p->triangle == MARKED_UPPER ? i >= j : i <= j)) {
            parts[0] = i == j ? parts[0] : junk;
            parts[1] = junk;
        }
        exact value;
        memcpy(&value, parts, sizeof value);
        put(&stored, i, j, value);
    }
}

/* A finite number, so that an output which is never written cannot pass for a failure's NaN. */
static void preset(const problem *p, number_type type, const block *b) {
    for (int64_t item = 0; item < b->count; item++) {
        const strided_matrix out = item_of(type, p->before, b, item);
        FOR_EACH(&out, i, j) put(&out, i, j, -12345);
    }
}

void lay_out_operands(problem *p) {
    const storage *const s = storages[p->arrangement];
    const int64_t k = min_size(p), matrices = p->shared ? 1 : p->count;
    const size_t size = size_of(p->type);
    const bool inverse = p->call == PINV,
               has_info = p->call != QR && p->info_argument == DEVICE_INFO;
    p->bytes = GAP;
    p->A = add_block(p, size, p->m, p->n, matrices, s[0]);
    p->left = add_block(p, size,
                        !has_left(p) ? 0
                        : inverse    ? p->n
                                     : p->m,
                        inverse ? p->m : k, p->count, s[1]);
    p->values = add_vectors(p, size_of(real_type(p->type)), has_values(p) ? k : 0, p->count);
    p->right = add_block(p, size, has_right(p) ? k : 0, p->n, p->count, s[2]);
    p->info = add_block(p, sizeof(int), has_info ? p->count : 0, 1, 1, storages[BY_COLUMNS][0]);

    p->before = signalling_nans(p->type, p->bytes);
    p->after = zeroed(1, p->bytes);
    p->matrices = zeroed(p->m * p->n * matrices + 1, size);
    p->spectra = zeroed(k * matrices + 1, sizeof *p->spectra);
    for (int64_t item = 0; item < matrices && k > 0; item++) {
        make_matrix(p, item);
        store_a(p, item);
    }
    preset(p, p->type, &p->left);
    preset(p, real_type(p->type), &p->values);
    preset(p, p->type, &p->right);
    preset(p, TYPE_S, &p->info);
}

void release_operands(problem *p) {
    free(p->before);
    free(p->after);
    free(p->matrices);
    free(p->spectra);
}

int64_t first_stray_write(const problem *p) {
    copy_block(p->before, p->after, &p->left, size_of(p->type));
    copy_block(p->before, p->after, &p->values, size_of(real_type(p->type)));
    copy_block(p->before, p->after, &p->right, size_of(p->type));
    copy_block(p->before, p->after, &p->info, sizeof(int));
    return first_difference(p->before, p->after, p->bytes);
}

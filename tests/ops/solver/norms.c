#include "norms.h"

enum { FEW_COLUMNS = 6 };

long double norm_of(factor f) {
    long double sum = 0;
    FOR_EACH(&f.entries, i, j)
    sum += squared(entry_of(&f, i, j)) * (f.part >= FROM_LOWER && i != j ? 2 : 1);
    return sqrtl(sum);
}

/* x = c x. It has room for `longest` entries. */
static void apply(const chain *c, exact *x, int64_t longest) {
    exact *y = zeroed(longest, sizeof *y);
    for (int32_t k = 2; k >= 0; k--) {
        const factor f = c->factors[k];
        if (!f.entries.data) continue;
        if (f.part == DIAGONAL) {
            for (int64_t i = 0; i < f.entries.rows; i++) x[i] *= creall(get(&f.entries, i, 0));
            continue;
        }
        FOR_EACH(&f.entries, i, j) {
            const exact a = entry_of(&f, i, j);
            if (!f.adjoint) y[i] += a * x[j];
            if (f.adjoint || (f.part >= FROM_LOWER && i != j)) y[j] += conjl(a) * x[i];
        }
        for (int64_t i = 0; i < longest; i++) x[i] = y[i], y[i] = 0;
    }
    for (int64_t i = 0; c->pivots && i < longest; i++) {
        const exact kept = x[i];
        x[i] = x[c->pivots[i] - 1];
        x[c->pivots[i] - 1] = kept;
    }
    free(y);
}

long double distance(chain left, chain right, int64_t cols, int64_t longest) {
    exact *x = zeroed(2 * longest, sizeof *x), *y = x + longest;
    long double sum = 0;
    for (int64_t probe = 0; probe < (cols <= FEW_COLUMNS ? cols : 1); probe++) {
        for (int64_t j = 0; j < longest; j++)
            x[j] = y[j] = j >= cols             ? 0
                          : cols <= FEW_COLUMNS ? j == probe
                          : random_bits() & 1U  ? 1
                                                : -1;
        apply(&left, x, longest);
        apply(&right, y, longest);
        for (int64_t i = 0; i < longest; i++) sum += squared(x[i] - y[i]);
    }
    free(x);
    return sqrtl(sum);
}

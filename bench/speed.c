/* speed GROUP checks and times a group of large calls, and prints a line of JSON for each. */
#include "pinned.h"
#include "traffic.h"

static const pace plain = {7, .turn = 3e-3}, with_limit = {7, 3e-3, .with_limit = true};
static const int64_t long_vector = INT64_C(1) << 27;
static const int64_t batch_bytes = 256 * MIB; /* of each square operand: many times any L2 cache */

/* Returns the number of wrong rows, as the groups do. */
static int32_t print_row(const char *call, const char *variant, element_type type, problem p,
                         outcome o) {
    printf("{\"call\": \"%s\", \"variant\": \"%s\", \"type\": \"%s\", \"n\": %lld, \"k\": %lld, "
           "\"count\": %lld, \"bytes\": %lld, \"tgblas\": %.6g, \"cublas\": %.6g, \"naive\": %.6g, "
           "\"limit\": %.6g, \"pinned\": %lld, \"correct\": %s}\n",
           call, variant, type_name(type), (long long)p.n, (long long)p.k, (long long)p.count,
           (long long)o.bytes, o.tgblas, o.cublas, o.naive, o.limit, (long long)pinned_bytes(),
           o.correct ? "true" : "false");
    (void)fflush(stdout);
    return !o.correct;
}

static int32_t row(rig *r, problem p, pace how) {
    const char *variant = p.call == TRMV || p.call == SYRK ? layout_name(&p) : "";
    return print_row(routine_name(p.call), variant, r->type, p, run_trial(r, p, how));
}

static problem batch(routine call, int64_t n, element_type type) {
    return (problem){call, n, .count = batch_bytes / (n * n * element_bytes(type))};
}

/* One call for each kernel. The first of them also pays for loading NVRTC. */
static int32_t first(rig *rigs) {
    const problem problems[] = {{.call = MUL, .n = 1 << 24},
                                {.call = NRM2, .n = 1 << 26},
                                {.call = TRMV, .n = 4096},
                                batch(GEMM, 4, FLOAT),
                                batch(GEMM, 16, FLOAT)};
    int32_t wrong = 0;
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
        const problem p = problems[i];
        const outcome o = run_trial(&rigs[FLOAT], p, (pace){.rounds = 1});
        wrong += print_row(routine_name(p.call), "first call", FLOAT, p,
                           (outcome){o.first_tgblas, o.first_cublas, .correct = o.correct});
    }
    return wrong;
}

static int32_t vectors(rig *rigs) {
    problem problems[IAMAX + 1];
    for (routine call = MUL; call <= IAMAX; call++)
        problems[call] = (problem){.call = call, .n = long_vector};
    compile_ahead(rigs, TYPES, problems, IAMAX + 1);
    int32_t wrong = 0;
    for (routine call = MUL; call <= IAMAX; call++)
        for (element_type type = call == MUL_BY_REAL ? CFLOAT : FLOAT; type < TYPES; type++)
            wrong += row(&rigs[type], problems[call], with_limit);
    return wrong;
}

static int32_t trmv(rig *rigs) {
    int32_t wrong = 0;
    for (int32_t layout = 0; layout < 4; layout++)
        wrong +=
            row(&rigs[FLOAT], (problem){TRMV, 16384, .upper = layout & 1, .row_major = layout & 2},
                with_limit);
    return wrong;
}

static int32_t batched(rig *rigs) {
    problem shapes[18];
    int32_t count = 0, wrong = 0;
    for (int64_t n = 2; n <= 16; n++) shapes[count++] = batch(GEMM, n, CDOUBLE);
    for (int64_t n = 4; n <= 16; n *= 2) shapes[count++] = batch(GEMV, n, CDOUBLE);
    compile_ahead(rigs, TYPES, shapes, count);
    for (int32_t i = 0; i < count; i++)
        for (element_type type = FLOAT; type < TYPES; type++)
            wrong += row(&rigs[type], batch(shapes[i].call, shapes[i].n, type),
                         (pace){7, 2e-3, .with_limit = true});
    return wrong;
}

static int32_t syrk(rig *rigs) {
    problem p = {.call = SYRK, .n = 256, .k = 262144};
    const int32_t wrong = row(&rigs[DOUBLE], p, plain);
    p.row_major = true;
    return wrong + row(&rigs[DOUBLE], p, plain);
}

static int32_t memory(rig *rigs) {
    const problem large = {.n = 512 * MIB}, block = {.n = 64 * MIB};
    outcome upload, download;
    run_transfers(&rigs[FLOAT], large.n, plain, &upload, &download);
    int32_t wrong = print_row("upload", "", FLOAT, large, upload);
    wrong += print_row("download", "", FLOAT, large, download);
    return wrong +
           print_row("allocate", "", FLOAT, block, run_allocation(&rigs[FLOAT], block.n, plain));
}

static int32_t graph(rig *rigs) {
    return row(&rigs[FLOAT], (problem){REPLAY, 64, .count = 50}, (pace){15, .turn = 3e-3});
}

static const struct {
    const char *name;
    int32_t (*run)(rig *);
    element_type last_type;
} groups[] = {{"first", first, FLOAT}, {"vectors", vectors, CDOUBLE},
              {"trmv", trmv, FLOAT},   {"batched", batched, CDOUBLE},
              {"syrk", syrk, DOUBLE},  {"memory", memory, FLOAT},
              {"graph", graph, FLOAT}};

int main(int argc, char **argv) {
    const size_t count = sizeof groups / sizeof *groups;
    for (size_t i = 0; argc == 2 && i < count; i++) {
        if (strcmp(argv[1], groups[i].name) != 0) continue;
        rig rigs[TYPES];
        const element_type last = groups[i].last_type;
        for (element_type type = FLOAT; type <= last; type++) rigs[type] = open_rig(type);
        const int32_t wrong = groups[i].run(rigs);
        for (element_type type = FLOAT; type <= last; type++) close_rig(&rigs[type]);
        return wrong != 0;
    }
    fputs("usage: speed GROUP, which is one of:", stderr);
    for (size_t i = 0; i < count; i++) fprintf(stderr, " %s", groups[i].name);
    fputs("\n", stderr);
    return 2;
}

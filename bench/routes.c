/* routes [SWEEP...] times every routed call against raw cuBLAS or CUDA, from the least size up. A
 * figure above 1 means that tgblas is faster, and one marked ! had a wrong answer. Built with
 * -DTGBLAS_ROUTE_EAGERLY, it shows where each of the library's own routes starts to pay.
 *
 * A point under 0.95 is measured again with many more rounds. That figure stands, whatever it is,
 * and is marked *. Once the time for this is spent, such a point is marked ? instead. */
#include <math.h>

#include "figure.h"
#include "traffic.h"

static const pace quick = {7, 4e-4, .brief_rounds = 13}, quicker = {5, 4e-4, .brief_rounds = 13};
static const pace thorough = {41, .turn = 4e-4};
static const double doubtful_ratio = 0.95, seconds_for_reruns = 3;

enum { LABEL = 40, SWEPT_TYPES = 2 }; /* most sweeps take the narrowest and the widest type */
static const element_type rig_types[TYPES] = {FLOAT, CDOUBLE, DOUBLE, CFLOAT};

typedef struct {
    rig rigs[TYPES];
    double worst_in_line, worst;
    double rerun_seconds;
    int32_t wrong;
} survey;

typedef struct {
    char name[FIGURE_NAME];
    outcome o;
    char mark; /* 0 until it is measured */
} point;

static point new_point(const char *call, const rig *r, problem p) {
    const char *variant = p.call == TRMV || p.k ? layout_name(&p) : p.to_host ? "to host" : "";
    point made = {0};
    char *end =
        made.name + sprintf(made.name, "%s %s n=%lld", call, type_name(r->type), (long long)p.n);
    if (p.k) end += sprintf(end, " k=%lld", (long long)p.k);
    if (p.count) end += sprintf(end, " count=%lld", (long long)p.count);
    if (*variant) (void)sprintf(end, " %s", variant);
    return made;
}

/* Transfers are measured in pairs, so a measurement fills one point or two. */
typedef void measurement(rig *r, problem p, pace how, point *points);

static void measure_call(rig *r, problem p, pace how, point *points) {
    points->o = run_trial(r, p, how);
}

static void measure_transfers(rig *r, problem p, pace how, point *points) {
    run_transfers(r, p.n, how, &points[0].o, &points[1].o);
}

static void settle(survey *s, measurement *measure, rig *r, problem p, pace how, point *points,
                   int32_t count) {
    bool wanted = false;
    for (int32_t i = 0; i < count; i++) wanted = wanted || is_wanted(points[i].name);
    if (!wanted) return;

    measure(r, p, how, points);
    bool doubtful = false;
    double cost = 0;
    for (point *each = points; each < points + count; each++) {
        const outcome o = each->o;
        each->mark = o.cublas / o.tgblas < doubtful_ratio ? '?' : ' ';
        doubtful = doubtful || each->mark == '?';
        cost += thorough.rounds * (fmax(o.tgblas, thorough.turn) + fmax(o.cublas, thorough.turn));
    }
    if (!doubtful || s->rerun_seconds + cost > seconds_for_reruns) return;

    point again[2];
    const double start = now();
    measure(r, p, thorough, again);
    s->rerun_seconds += now() - start;
    for (int32_t i = 0; i < count; i++) {
        again[i].o.correct = again[i].o.correct && points[i].o.correct;
        points[i].o = again[i].o;
        points[i].mark = '*';
    }
}

/* Sizes go up in steps of 4, and end at `last`. */
static int64_t next_size(int64_t size, int64_t last) {
    return size < last ? least(4 * size, last) : last + 1;
}

static void print_heading(const char *title, int64_t first, int64_t last) {
    printf("\n%-*s", LABEL, title);
    for (int64_t size = first; size <= last; size = next_size(size, last)) {
        const int32_t power = size >= MIB ? 2 : size >= 1024 ? 1 : 0;
        printf("%5lld%c", (long long)(size >> 10 * power), " KM"[power]);
    }
    printf("\n");
}

static void begin_line(survey *s, const char *call, const rig *r, int64_t n, const char *variant) {
    int32_t width = printf("%s %s", call, type_name(r->type));
    if (n) width += printf(" n=%lld", (long long)n);
    printf(" %-*s", LABEL - 1 - width, variant);
    s->worst_in_line = INFINITY;
}

static void add(survey *s, point found) {
    if (!found.mark) {
        printf("%6s", "");
        return;
    }
    const outcome o = found.o;
    keep_figure(found.name, o.tgblas, o.cublas);
    const double ratio = o.cublas / o.tgblas;
    printf("%5.*f%c", ratio < 9.995 ? 2 : 0, ratio, o.correct ? found.mark : '!');
    (void)fflush(stdout);
    s->worst_in_line = fmin(s->worst_in_line, ratio);
    s->worst = fmin(s->worst, ratio);
    s->wrong += !o.correct;
}

static void add_trial(survey *s, rig *r, problem p, pace how) {
    point found = new_point(routine_name(p.call), r, p);
    settle(s, measure_call, r, p, how, &found, 1);
    add(s, found);
}

static void end_line(const survey *s) {
    printf(" worst %.2f\n", s->worst_in_line);
    (void)fflush(stdout);
}

static void sweep_n(survey *s, rig *r, problem p, const char *variant, int64_t last) {
    begin_line(s, routine_name(p.call), r, 0, variant);
    for (p.n = 1; p.n <= last; p.n = next_size(p.n, last)) add_trial(s, r, p, quick);
    end_line(s);
}

static void vectors(survey *s) {
    const int64_t last = INT64_C(1) << 27;
    print_heading("elements:", 1, last);
    for (routine call = MUL; call <= IAMAX; call++)
        for (rig *r = s->rigs; r < s->rigs + SWEPT_TYPES; r++) {
            if (call == MUL_BY_REAL && r->type == FLOAT) continue;
            sweep_n(s, r, (problem){.call = call}, call >= NRM2 ? "to device" : "", last);
            if (call >= NRM2) sweep_n(s, r, (problem){call, .to_host = true}, "to host", last);
        }
}

static void trmv(survey *s) {
    const int64_t last = 16384;
    print_heading("n:", 1, last);
    for (rig *r = s->rigs; r < s->rigs + SWEPT_TYPES; r++)
        for (int32_t layout = 0; layout < 4; layout++) {
            const problem p = {TRMV, .upper = layout & 1, .row_major = layout & 2};
            sweep_n(s, r, p, layout_name(&p), last);
        }
}

static void batched(survey *s) {
    const int64_t most_matrices = MIB, most_elements = 64 * MIB;
    problem shapes[12];
    int32_t count = 0;
    for (routine call = GEMM; call <= GEMV; call++)
        for (int64_t n = 1; n <= 32; n *= 2) shapes[count++] = (problem){call, n, .count = 1 << 14};
    compile_ahead(s->rigs, SWEPT_TYPES, shapes, count);

    print_heading("matrices:", 1, most_matrices);
    for (int32_t i = 0; i < count; i++)
        for (rig *r = s->rigs; r < s->rigs + SWEPT_TYPES; r++) {
            problem p = shapes[i];
            const int64_t last = least(most_matrices, most_elements / (p.n * p.n));
            begin_line(s, routine_name(p.call), r, p.n, "");
            for (p.count = 1; p.count <= last; p.count *= 4) add_trial(s, r, p, quick);
            end_line(s);
        }
}

enum { MOST_K_PER_N = 4096 };

static void sweep_rank_k(survey *s, rig *r, problem p) {
    const int64_t most_k = 262144, most_products = INT64_C(1) << 35;
    for (p.n = 16; p.n <= 2048; p.n *= p.n == 16 ? 4 : 2) {
        const int64_t last = least(least(most_k, MOST_K_PER_N * p.n), most_products / (p.n * p.n));
        begin_line(s, routine_name(p.call), r, p.n, layout_name(&p));
        for (p.k = p.n; p.k <= last; p.k *= 4) add_trial(s, r, p, quicker);
        end_line(s);
    }
}

static void syrk(survey *s) {
    print_heading("k/n:", 1, MOST_K_PER_N);
    for (rig *r = s->rigs; r < s->rigs + TYPES; r++) {
        sweep_rank_k(s, r, (problem){.call = SYRK});
        /* The other storage order; on real types herk is syrk. */
        sweep_rank_k(s, r, (problem){r->type >= CFLOAT ? HERK : SYRK, .row_major = true});
    }
}

static void transfers(survey *s) {
    const int64_t first = sizeof(float), last = 256 * MIB;
    point downloads[32];
    int32_t count = 0;
    print_heading("bytes:", first, last);
    begin_line(s, "upload", s->rigs, 0, "");
    for (int64_t bytes = first; bytes <= last; bytes = next_size(bytes, last)) {
        const problem p = {.n = bytes};
        point both[] = {new_point("upload", s->rigs, p), new_point("download", s->rigs, p)};
        settle(s, measure_transfers, s->rigs, p, quick, both, 2);
        add(s, both[0]);
        downloads[count++] = both[1];
    }
    end_line(s);
    begin_line(s, "download", s->rigs, 0, "");
    for (int32_t i = 0; i < count; i++) add(s, downloads[i]);
    end_line(s);
}

static const struct {
    const char *name;
    void (*run)(survey *);
} sweeps[] = {{"vectors", vectors},
              {"trmv", trmv},
              {"batched", batched},
              {"syrk", syrk},
              {"transfers", transfers}};
enum { SWEEPS = sizeof sweeps / sizeof *sweeps };

int main(int argc, char **argv) {
    bool chosen[SWEEPS] = {false};
    for (int32_t arg = 1; arg < argc; arg++) {
        int32_t i = 0;
        while (i < SWEEPS && strcmp(argv[arg], sweeps[i].name) != 0) i++;
        require(i < SWEEPS, "a sweep is one of vectors, trmv, batched, syrk and transfers");
        chosen[i] = true;
    }
    survey s = {.worst = INFINITY};
    for (int32_t i = 0; i < TYPES; i++) s.rigs[i] = open_rig(rig_types[i]);
    for (int32_t i = 0; i < SWEEPS; i++)
        if (argc == 1 || chosen[i]) sweeps[i].run(&s);
    printf("\n* measured again with %d rounds (%.1f s in all); ? no time was left for that\n",
           (int)thorough.rounds, s.rerun_seconds);
    printf("worst ratio %.2f; %d wrong answers\n", s.worst, (int)s.wrong);
    for (int32_t i = 0; i < TYPES; i++) close_rig(&s.rigs[i]);
    return s.wrong != 0;
}

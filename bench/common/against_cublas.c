/* Checked calls against cuBLAS. See against_cublas.h. */
#include "against_cublas.h"

#include <float.h>
#include <math.h>

enum { WINDOWS = 16, WINDOW = 512, SAMPLE = WINDOWS * WINDOW, MAX_QUEUED = 1024 };

fixture *fixture_for(element_type type) {
    static random_pool pool;
    static fixture fixtures[TYPES];
    /* The period is a prime number of doubles, so that an index that is wrong by a power of two
     * finds a different value. */
    if (!pool.owner) pool = make_pool(SIGNED_UNIFORM, 1000003 * real_bytes(DOUBLE));
    if (!fixtures[type].gpu) fixtures[type] = open_fixture(&pool, FROM_CUDA_MALLOC);
    return &fixtures[type];
}

/* Real numbers from an output. */
typedef struct {
    double values[SAMPLE];
    int64_t count;
} sample;

static void read_bytes(const job *j, int64_t offset, int64_t bytes, void *to) {
    if (j->p.to_host)
        memcpy(to, &j->host_result, sizeof j->host_result);
    else
        copy_and_wait(j->gpu, to, j->data[C] + offset, bytes);
}

static void append_window(const job *j, int64_t first, int64_t count, sample *to) {
    double window[SAMPLE];
    const int64_t size = real_bytes(j->p.type);
    read_bytes(j, first * size, count * size, window);
    for (int64_t i = 0; i < count; i++)
        to->values[to->count++] = load(format_of(j->p.type), window, i);
}

/* All of a small output; of a large one, windows spread from its first element to its last. */
static void read_output(const job *j, sample *to) {
    const int64_t reals = j->of[C].bytes / real_bytes(j->p.type);
    to->count = 0;
    if (j->of[C].flags & INDEX) {
        int64_t index;
        read_bytes(j, 0, sizeof index, &index);
        to->values[to->count++] = (double)index;
    } else if (reals <= SAMPLE) {
        append_window(j, 0, reals, to);
    } else {
        for (int64_t i = 0; i < WINDOWS; i++)
            append_window(j, (reals - WINDOW) * i / (WINDOWS - 1), WINDOW, to);
    }
}

/* Runs the call once on a reset output, and returns the seconds that it took. */
static double sample_answer(job *j, timed_call call, sample *to) {
    fill_from_pool(j->fixture, j->p.type, C, j->data[C], j->of[C].bytes);
    j->host_result.index = -1; /* as a float or a double, these bits are a NaN */
    wait_for_device();
    const double seconds = time_calls(call, 1);
    read_output(j, to);
    return seconds;
}

/* Rounding errors grow as the square root of the number of terms. */
static bool samples_agree(const job *j, const sample *found, const sample *expected) {
    /* cuBLAS counts from 1, and checked calls from 0. */
    if (j->of[C].flags & INDEX) return found->values[0] + 1 == expected->values[0];
    const double epsilon = is_single(j->p.type) ? FLT_EPSILON : DBL_EPSILON;
    double scale = 1;
    for (int64_t i = 0; i < expected->count; i++) scale = fmax(scale, fabs(expected->values[i]));
    const double bound = 8 * epsilon * sqrt((double)j->terms) * scale;
    for (int64_t i = 0; i < expected->count; i++) {
        if (fabs(found->values[i] - expected->values[i]) <= bound) continue;
        fprintf(stderr, "%s: sample %lld is %.17g, but cuBLAS has %.17g\n", j->p.op->name,
                (long long)i, found->values[i], expected->values[i]);
        return false;
    }
    return true;
}

static bool output_is_finite(const job *j) {
    sample s;
    read_output(j, &s);
    for (int64_t i = 0; i < s.count; i++)
        if (!isfinite(s.values[i])) return false;
    return true;
}

/* The result's times are those of the single calls that gave the answers. */
static result compare_answers(job *j) {
    sample found, expected;
    result r = result_for(&j->p);
    r.baseline = "cuBLAS";
    r.seconds = sample_answer(j, tgblas_side(j), &found);
    r.baseline_seconds = sample_answer(j, cublas_side(j), &expected);
    r.correct = samples_agree(j, &found, &expected);
    if (j->naive) {
        (void)sample_answer(j, (timed_call){j->naive, j}, &found);
        r.correct &= samples_agree(j, &found, &expected);
    }
    return r;
}

static device_copy large_copy(const fixture *f) {
#ifdef TGBLAS_HOST
    const int64_t bytes = 8 * MIB;
#else
    const int64_t bytes = 1024 * MIB;
#endif
    static char *ends[2]; /* kept until the program ends */
    for (int32_t i = 0; i < 2; i++) {
        if (ends[i]) continue;
        ends[i] = device_memory((size_t)bytes);
        fill_from_pool(f, FLOAT, A, ends[i], bytes);
    }
    return (device_copy){f->gpu, ends[0], ends[1], bytes};
}

result measure_job(job *j, schedule how, bool with_bandwidth) {
    result r = compare_answers(j);
    make_repeatable(j);
    device_copy copy = with_bandwidth ? large_copy(j->fixture) : (device_copy){0};
    const comparison c = {.tgblas = tgblas_side(j),
                          .baseline = cublas_side(j),
                          .naive = {j->naive, j},
                          .copy = with_bandwidth ? &copy : NULL,
                          .bytes = least_traffic(&j->p)};
    time_against_baseline(&r, c, how);
    r.correct &= succeeded(j->gpu) && output_is_finite(j);
    return r;
}

void measure_first_call(problem p) {
    job j = set_up(fixture_for(p.type), &p);
    result r = compare_answers(&j);
    r.correct &= succeeded(j.gpu) && output_is_finite(&j);
    report(&r);
}

static problem queued[MAX_QUEUED];
static int32_t queued_count;

void queue_problem(problem p) {
    const result name = result_for(&p);
    if (!is_selected(&name)) return;
    require(queued_count < MAX_QUEUED, "there are too many problems");
    (void)fixture_for(p.type); /* opened here, before there are threads */
    queued[queued_count++] = p;
}

static void compile_for_type(void *user, int32_t type, int32_t thread) {
    (void)user, (void)thread;
    for (const problem *p = queued; p < queued + queued_count; p++) {
        if (p->type != (element_type)type) continue;
        job j = set_up(fixture_for(p->type), p);
        p->op->tgblas[type](&j);
        (void)blas_check(j.gpu); /* a failure recurs in measure_job, which reports it */
    }
}

void measure_queued(schedule how, bool with_bandwidth) {
    parallel_for(TYPES, TYPES, compile_for_type, NULL);
    for (const problem *p = queued; p < queued + queued_count; p++) {
        job j = set_up(fixture_for(p->type), p);
        const result r = measure_job(&j, how, with_bandwidth);
        report(&r);
    }
    queued_count = 0;
}

schedule size_sweep_schedule(int32_t rounds) {
    static double retime_budget = 3;
    return (schedule){rounds, 4e-4, .short_call_rounds = 13, .retime_budget = &retime_budget};
}

#include "trial.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

enum { WINDOWS = 16, WINDOW = 512, SAMPLE = WINDOWS * WINDOW };
static const int64_t limit_bytes = 1024 * MIB;

typedef struct {
    double values[SAMPLE];
    int64_t count;
} sample;

/* Appends `count` real numbers of the output, from `first` on. */
static void read_window(const trial *t, int64_t first, int64_t count, sample *to) {
    union {
        float s[SAMPLE];
        double d[SAMPLE];
    } window;
    const int64_t size = real_bytes(t->rig->type);
    const void *from = t->rig->buffers[OUTPUT].data + first * size;
    if (t->p.to_host)
        memcpy(&window, &t->on_host, sizeof t->on_host);
    else
        require_cuda(cudaMemcpy(&window, from, (size_t)(count * size), cudaMemcpyDeviceToHost));
    for (int64_t i = 0; i < count; i++)
        to->values[to->count++] = size == sizeof(float) ? (double)window.s[i] : window.d[i];
}

/* All of a small output; of a large one, windows spread from its first element to its last. */
static void read_output(const trial *t, sample *to) {
    const int64_t reals = t->output_bytes / real_bytes(t->rig->type);
    to->count = 0;
    if (t->p.call == IAMAX) {
        int64_t index = t->on_host.index;
        if (!t->p.to_host)
            require_cuda(cudaMemcpy(&index, t->rig->buffers[OUTPUT].data, sizeof index,
                                    cudaMemcpyDeviceToHost));
        to->values[to->count++] = (double)index;
    } else if (reals <= SAMPLE) {
        read_window(t, 0, reals, to);
    } else {
        for (int64_t i = 0; i < WINDOWS; i++)
            read_window(t, (reals - WINDOW) * i / (WINDOWS - 1), WINDOW, to);
    }
}

/* Runs once on a fresh output, and returns the seconds that it took. */
static double answer(trial *t, contender *run, sample *to) {
    randomize(t->rig, OUTPUT, t->output_bytes);
    t->on_host.index = -1; /* NaN to a norm */
    require_cuda(cudaDeviceSynchronize());
    const double seconds = time_calls(run, t, 1);
    read_output(t, to);
    return seconds;
}

/* Rounding errors grow as the root of the number of terms. */
static bool agree(const trial *t, const sample *found, const sample *expected) {
    if (t->p.call == IAMAX) return found->values[0] + 1 == expected->values[0];
    const double epsilon = real_bytes(t->rig->type) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON;
    double scale = 1;
    for (int64_t i = 0; i < expected->count; i++) scale = fmax(scale, fabs(expected->values[i]));
    const double bound = 8 * epsilon * sqrt((double)t->terms) * scale;
    for (int64_t i = 0; i < expected->count; i++) {
        if (fabs(found->values[i] - expected->values[i]) <= bound) continue;
        fprintf(stderr, "%s, %s, n = %lld: sample %lld is %.17g, but cuBLAS has %.17g\n",
                routine_name(t->p.call), type_name(t->rig->type), (long long)t->p.n, (long long)i,
                found->values[i], expected->values[i]);
        return false;
    }
    return true;
}

static bool is_finite(const sample *s) {
    for (int64_t i = 0; i < s->count; i++)
        if (!isfinite(s->values[i])) return false;
    return true;
}

static void copy_at_the_limit(void *user) {
    const rig *r = ((const trial *)user)->rig;
    require_cuda(cudaMemcpyAsync(r->buffers[COPY_TO].data, r->buffers[COPY_FROM].data,
                                 (size_t)limit_bytes, cudaMemcpyDeviceToDevice,
                                 blas_stream(r->gpu)));
}

/* A lone call also pays for the wait, so it only serves to rule out the long ones. */
static bool is_brief(contender *run, void *work) {
    const double brief = 20e-6;
    return time_calls(run, work, 1) < 5 * brief && time_calls(run, work, 10) < brief;
}

int32_t rounds_for(pace how, contender *tgblas, contender *cublas, void *work) {
    const bool brief = how.brief_rounds && is_brief(cublas, work) && is_brief(tgblas, work);
    return brief ? how.brief_rounds : how.rounds;
}

outcome judge(trial *t, pace how) {
    outcome o = {.bytes = t->moved_bytes};
    sample found, expected;
    o.first_tgblas = answer(t, t->tgblas, &found);
    if (how.rounds == 0) return o;
    o.first_cublas = answer(t, t->cublas, &expected);
    o.correct = agree(t, &found, &expected);
    if (t->naive) {
        (void)answer(t, t->naive, &found);
        o.correct = agree(t, &found, &expected) && o.correct;
    }

    if (t->steady) t->steady(t);
    if (how.with_limit && !t->rig->buffers[COPY_TO].data) {
        randomize(t->rig, COPY_FROM, limit_bytes);
        randomize(t->rig, COPY_TO, limit_bytes);
    }
    contender *runs[4] = {t->tgblas, t->cublas};
    int32_t count = 2;
    if (t->naive) runs[count++] = t->naive;
    if (how.with_limit) runs[count++] = copy_at_the_limit;
    double seconds[4];
    race(runs, count, t, rounds_for(how, t->tgblas, t->cublas, t), how.turn, seconds);
    o.tgblas = seconds[0];
    o.cublas = seconds[1];
    if (t->naive) o.naive = seconds[2];
    if (how.with_limit) o.limit = 2 * (double)limit_bytes / seconds[count - 1];

    read_output(t, &found);
    if (t->cublas_status) fprintf(stderr, "cuBLAS: %s\n", cublasGetStatusName(t->cublas_status));
    o.correct = went_well(t->rig->gpu) && o.correct && !t->cublas_status && is_finite(&found);
    return o;
}

outcome run_trial(rig *r, problem p, pace how) {
    typed_trial *const by_type[] = {run_trial_S, run_trial_D, run_trial_C, run_trial_Z};
    return by_type[r->type](r, p, how);
}

typedef struct {
    rig *rig;
    const problem *problems;
    int32_t count;
    pthread_t thread;
} rehearsal;

static void *rehearse(void *user) {
    const rehearsal *r = user;
    for (int32_t i = 0; i < r->count; i++) run_trial(r->rig, r->problems[i], (pace){0});
    return NULL;
}

void compile_ahead(rig *rigs, int32_t rig_count, const problem *problems, int32_t count) {
    rehearsal all[TYPES];
    for (int32_t i = 0; i < rig_count; i++) {
        all[i] = (rehearsal){.rig = &rigs[i], .problems = problems, .count = count};
        require(!pthread_create(&all[i].thread, NULL, rehearse, &all[i]), "a thread");
    }
    for (int32_t i = 0; i < rig_count; i++) pthread_join(all[i].thread, NULL);
}

/* Timing. See timing.h. */
#include "timing.h"

#include <math.h>
#include <time.h>

double now(void) {
    static _Atomic time_t origin; /* a double cannot hold nanoseconds since 1970 */
    struct timespec t;
    (void)timespec_get(&t, TIME_UTC);
    if (!origin) origin = t.tv_sec;
    return (double)(t.tv_sec - origin) + 1e-9 * (double)t.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, int32_t count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

double time_calls(timed_call call, int64_t repeats) {
    const double start = now();
    for (int64_t i = 0; i < repeats; i++) call.run(call.user);
    wait_for_device();
    return (now() - start) / (double)repeats;
}

void time_interleaved(const timed_call *calls, int32_t count, schedule how, double *seconds) {
    double samples[MAX_INTERLEAVED][MAX_ROUNDS];
    int64_t repeats[MAX_INTERLEAVED];
    for (int32_t i = 0; i < count; i++) {
        (void)time_calls(calls[i], 1);
        const bool is_short = time_calls(calls[i], 1) < how.sample_seconds / 20;
        repeats[i] = 1 + (int64_t)(how.sample_seconds / time_calls(calls[i], is_short ? 20 : 1));
    }
    for (int32_t round = 0; round < how.rounds; round++)
        for (int32_t place = 0; place < count; place++) {
            const int32_t i = round % 2 ? place : count - 1 - place;
            samples[i][round] = time_calls(calls[i], repeats[i]);
        }
    for (int32_t i = 0; i < count; i++) seconds[i] = median(samples[i], how.rounds);
}

double time_median(timed_call call, schedule how) {
    double seconds;
    time_interleaved(&call, 1, how, &seconds);
    return seconds;
}

static void run_copy(void *user) {
    const device_copy *c = user;
    copy_async(c->gpu, c->to, c->from, c->bytes);
}

double copy_bandwidth(device_copy copy) {
    const schedule how = {.rounds = 3, .sample_seconds = 4e-3};
    return 2 * (double)copy.bytes / time_median((timed_call){run_copy, &copy}, how);
}

/* A single call's time includes the wait for the device, so it only rules out the long calls. */
static bool is_short_call(timed_call call) {
    const double limit = 20e-6;
    return time_calls(call, 1) < 5 * limit && time_calls(call, 10) < limit;
}

static void retime_if_slower(const timed_call *calls, int32_t count, double *budget,
                             double *seconds) {
    const schedule how = {.rounds = 41, .sample_seconds = 4e-4};
    const double cost =
        how.rounds * (fmax(seconds[0], how.sample_seconds) + fmax(seconds[1], how.sample_seconds));
    if (seconds[1] >= 0.95 * seconds[0] || cost > *budget) return;
    const double start = now();
    time_interleaved(calls, count, how, seconds);
    *budget -= now() - start;
}

void time_against_baseline(result *r, comparison c, schedule how) {
    timed_call calls[4] = {c.tgblas, c.baseline};
    int32_t count = 2;
    if (c.naive.run) calls[count++] = c.naive;
    if (c.copy) calls[count++] = (timed_call){run_copy, c.copy};
    if (how.short_call_rounds && is_short_call(c.baseline) && is_short_call(c.tgblas))
        how.rounds = how.short_call_rounds;

    double seconds[4];
    time_interleaved(calls, count, how, seconds);
    if (how.retime_budget) retime_if_slower(calls, count, how.retime_budget, seconds);
    r->seconds = seconds[0], r->baseline_seconds = seconds[1];
    if (c.naive.run) add_detail(r, "naive_seconds", seconds[2]);
    if (!c.copy) return;
    const double bandwidth = 2 * (double)c.copy->bytes / seconds[count - 1];
    r->roofline_seconds = c.bytes / bandwidth;
    add_detail(r, "bandwidth", bandwidth);
}

int32_t slowest_first_call(const first_call_time *times, int32_t count) {
    int32_t slowest = -1;
    if (!getenv("CUDA_CACHE_DISABLE")) return slowest;
    for (int32_t i = 0; i < count; i++)
        if (times[i].alone == 0 && (slowest < 0 || times[i].concurrent > times[slowest].concurrent))
            slowest = i;
    return slowest;
}

void add_first_call_details(result *r, first_call_time time) {
    add_detail(r, "first_call_concurrent", time.concurrent);
    add_detail(r, "first_call_alone", time.alone);
}

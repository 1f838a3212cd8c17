/* A trial sets a checked call against the cuBLAS call for the same work: it compares their answers,
 * then times them in turns. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "rig.h"

typedef enum {
    MUL,
    MUL_BY_REAL,
    SCAL,
    COPY,
    NRM2,
    ASUM,
    IAMAX,
    TRMV,
    GEMM,
    GEMV,
    SYRK,
    HERK,
    REPLAY /* `count` times a gemv and an axpy, run as a graph */
} routine;

static inline const char *routine_name(routine call) {
    return (const char *[]){"mul",  "mul by real", "scal",  "copy",         "nrm2",
                            "asum", "iamax",       "trmv",  "batched gemm", "batched gemv",
                            "syrk", "herk",        "replay"}[call];
}

typedef struct {
    routine call;
    int64_t n, k, count; /* the length or order; the columns of syrk's A; the size of a batch */
    bool upper, row_major;
    bool to_host; /* where a reduction leaves its result */
} problem;

/* For trmv, syrk and herk. */
static inline const char *layout_name(const problem *p) {
    return (const char *[]){"lower col-major", "upper col-major", "lower row-major",
                            "upper row-major"}[p->upper + 2 * p->row_major];
}

typedef struct {
    int32_t rounds;       /* 0 runs tgblas once, to compile its kernel, and measures nothing */
    double turn;          /* seconds */
    bool with_limit;      /* a device-to-device copy takes turns too */
    int32_t brief_rounds; /* if set, the rounds where both calls take under 20 microseconds */
} pace;

int32_t rounds_for(pace how, contender *tgblas, contender *cublas, void *work);

typedef struct {
    double tgblas, cublas;             /* seconds a call */
    double first_tgblas, first_cublas; /* the same for the trial's first call */
    double naive;                      /* seconds a call the naive way; 0 if there is none */
    double limit;                      /* bytes a second, read plus written; 0 if not measured */
    int64_t bytes;                     /* the fewest that the work must read and write */
    bool correct;
} outcome;

outcome run_trial(rig *r, problem p, pace how);

/* Has every rig compile its kernels for these problems, each in a thread of its own. */
void compile_ahead(rig *rigs, int32_t rig_count, const problem *problems, int32_t count);

/* Between routines.c, which knows the calls, and trial.c, which judges them. */

typedef struct trial trial;
struct trial {
    rig *rig;
    problem p;
    contender *tgblas, *cublas; /* both take this trial */
    contender *naive;           /* if set, a slower way than `cublas`, which takes turns too */
    void (*steady)(trial *);    /* if set, changes the inputs so that repeats stay finite */
    int64_t output_bytes;       /* of the OUTPUT buffer, which is also an in-place operand */
    int64_t moved_bytes;
    int64_t terms; /* in the longest sum, which bounds the rounding error */
    union {
        float s;
        double d;
        int64_t index;
    } on_host;
    cublasStatus_t cublas_status;
};

outcome judge(trial *t, pace how);

typedef outcome typed_trial(rig *r, problem p, pace how);
typed_trial run_trial_S, run_trial_D, run_trial_C, run_trial_Z;

#endif

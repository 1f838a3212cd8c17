/* Each CUDA thread is a coroutine with a stack of its own. makecontext starts one; after that the
 * compiler's builtins switch between them, a hundred times faster than swapcontext. A sanitizer
 * would take those jumps for unwinding, so this file is built without one. */
#include "grid.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

typedef enum { READY, MEETING_WARP, MEETING_BLOCK, RETURNED } thread_state;

typedef struct {
    void *resume[5];
    thread_state state;
    bool has_started;
    char stack[128 << 10];
} coroutine;

static coroutine threads[CPU_MOST_THREADS];
static void *scheduler[5];
static cpu_thread self;
static cpu_kernel *running;
static const void **running_arguments;
static int votes, outcome;

_Noreturn static void give_up(const char *why) {
    fprintf(stderr, "block %u, thread %u: %s\n", self.block.x, self.place, why);
    abort();
}

__attribute__((noinline)) static void jump_to(void **place) { __builtin_longjmp(place, 1); }

__attribute__((noinline)) static void pause_as(thread_state state) {
    threads[self.place].state = state;
    if (!__builtin_setjmp(threads[self.place].resume)) jump_to(scheduler);
}

static void meet_warp(void) { pause_as(MEETING_WARP); }

static int meet_block(int vote) {
    votes += vote != 0;
    pause_as(MEETING_BLOCK);
    return outcome;
}

static void run_kernels(void) {
    for (;;) {
        running(&self, running_arguments);
        pause_as(RETURNED);
    }
}

static void start_coroutine(coroutine *c) {
    ucontext_t start;
    c->has_started = true;
    if (getcontext(&start)) give_up("getcontext failed");
    start.uc_stack = (stack_t){.ss_sp = c->stack, .ss_size = sizeof c->stack};
    makecontext(&start, run_kernels, 0);
    (void)setcontext(&start);
    give_up("setcontext failed");
}

__attribute__((noinline)) static void resume(unsigned place) {
    self.place = place;
    self.thread = (cpu_pair){place % self.block_size.x, place / self.block_size.x};
    if (__builtin_setjmp(scheduler)) return;
    if (threads[place].has_started) jump_to(threads[place].resume);
    start_coroutine(&threads[place]);
}

/* Until each of its threads has returned, or waits for the block. Says whether any waits. */
static bool run_warp(unsigned first, unsigned end) {
    for (;;) {
        unsigned in_state[RETURNED + 1] = {0};
        for (unsigned t = first; t < end; t++) {
            if (threads[t].state != RETURNED) resume(t);
            in_state[threads[t].state]++;
        }
        if (!in_state[MEETING_WARP]) return in_state[MEETING_BLOCK] > 0;
        if (in_state[MEETING_WARP] != CPU_WARP) give_up("a shuffle lacks some of its warp");
    }
}

void run_grid(cpu_kernel *kernel, const void **arguments, unsigned blocks, cpu_pair block_size) {
    const unsigned count = block_size.x * block_size.y;
    self = (cpu_thread){.block_size = block_size, .meet_block = meet_block, .meet_warp = meet_warp};
    if (!blocks || !count || count > CPU_MOST_THREADS) give_up("CUDA would refuse this launch");
    running = kernel;
    running_arguments = arguments;
    for (self.block.x = blocks; self.block.x-- > 0;) {
        for (unsigned t = 0; t < count; t++) threads[t].state = READY;
        for (bool waiting = true; waiting; outcome = votes) {
            waiting = false;
            votes = 0;
            for (unsigned t = 0; t < count; t += CPU_WARP)
                waiting |= run_warp(t, t + CPU_WARP < count ? t + CPU_WARP : count);
        }
    }
}

/* A grid of CUDA threads on the CPU. Both the tests and the kernels that they load include this. */
#ifndef TESTS_ON_CPU_GRID_H
#define TESTS_ON_CPU_GRID_H

enum { CPU_WARP = 32, CPU_MOST_THREADS = 1024 };

typedef struct {
    unsigned x, y;
} cpu_pair;

/* What the running thread knows. */
typedef struct {
    cpu_pair thread, block, block_size;
    unsigned place;         /* the thread's number in its block */
    int (*meet_block)(int); /* waits for all that have not returned; how many passed true */
    void (*meet_warp)(void);
} cpu_thread;

typedef void cpu_kernel(const cpu_thread *self, const void **arguments);

/* Blocks run one after another, the last first. Within one, a warp goes as far as it can before the
 * next starts, so a missing barrier gives a wrong answer. */
void run_grid(cpu_kernel *kernel, const void **arguments, unsigned blocks, cpu_pair block_size);

#endif

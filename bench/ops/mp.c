/* mpirun -n PROCESSES bench-mp [N] times blas_mp_gemm on N x N doubles, or 8192, against cuBLASMp
 * called directly on the same memory, with its descriptors and workspace ready. The two answers
 * must be identical. A figure's k is the block size. */
#include <tgblas/mp.h>

#include "../common/timing.h"

enum { ROUNDS = 20, CALLS = 4 };

static struct {
    blas_grid *grid;
    blas_mp_array(double) A, B, C, direct;
    cublasMpHandle_t handle;
    cublasMpGrid_t direct_grid;
    cublasMpMatrixDescriptor_t shape;
    void *device, *host;
    size_t device_bytes, host_bytes;
} w;

static const double one = 1, zero = 0;
#define GEMM_ARGUMENTS                                                                             \
    w.handle, CUBLAS_OP_N, CUBLAS_OP_N, w.A.rows, w.A.rows, w.A.rows, &one, w.A.local.data, 1, 1,  \
        w.shape, w.B.local.data, 1, 1, w.shape, &zero, w.direct.local.data, 1, 1, w.shape,         \
        CUBLAS_COMPUTE_64F

static void run_direct(void *unused) {
    (void)unused;
    require(!cublasMpGemm(GEMM_ARGUMENTS, w.device, w.device_bytes, w.host, w.host_bytes),
            "cublasMpGemm");
}

static void run_tgblas(void *unused) {
    (void)unused;
    blas_mp_gemm(w.grid, CUBLAS_OP_N, CUBLAS_OP_N, 1, w.A, w.B, 0, w.C);
}

static void set_up(blas_ctx *gpu, int64_t n, int64_t block, int rank) {
    blas_mp_array(double) *const all[] = {&w.A, &w.B, &w.C, &w.direct};
    for (int32_t i = 0; i < 4; i++) {
        all[i]->block = block;
        blas_mp_resize(w.grid, all[i], n, n);
        blas_eval(gpu, "x = sin(row() * 1.3 + col() * (0.7 + seed))", blas_as("x", all[i]->local),
                  blas_as("seed", 4.0 * rank + i));
    }
    require_success(gpu);
    require(!cublasMpMatrixDescriptorCreate(n, n, block, block, 0, 0,
                                            w.A.local.rows ? w.A.local.rows : 1, CUDA_R_64F,
                                            w.direct_grid, &w.shape) &&
                !cublasMpGemm_bufferSize(GEMM_ARGUMENTS, &w.device_bytes, &w.host_bytes),
            "cuBLASMp's workspace");
    w.device = device_memory(w.device_bytes + 1);
    w.host = host_memory(w.host_bytes + 1);
}

/* time_interleaved would let each process choose its own number of collective calls. */
static void measure_gemm(blas_ctx *gpu, int64_t n, int64_t block, int rank) {
    set_up(gpu, n, block, rank);
    call_function *const runs[] = {run_direct, run_tgblas};
    double seconds[2][ROUNDS];
    for (int32_t round = -1; round < ROUNDS; round++)
        for (int32_t turn = 0; turn < 2; turn++) {
            const int32_t i = (round + turn) & 1;
            seconds[i][round < 0 ? 0 : round] = time_calls((timed_call){runs[i], NULL}, CALLS);
        }
    int64_t differ = 0;
    blas_eval(gpu, "differ = sum(C != D)", &differ, blas_as("C", w.C.local),
              blas_as("D", w.direct.local));
    require_success(gpu);
    require(!differ, "the same answer");
    if (!rank)
        report(&(result){"mp-gemm", "D", .n = n, .k = block, .correct = true,
                         .seconds = median(seconds[1], ROUNDS), .baseline = "cuBLASMp",
                         .baseline_seconds = median(seconds[0], ROUNDS)});
    (void)cublasMpMatrixDescriptorDestroy(w.shape);
    free_device_memory(w.device);
    free(w.host);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm machine;
    int rank = 0, size = 0, device = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &device);
    require_cuda(cudaSetDevice(device));
    blas_ctx *const gpu = blas_create(NULL);
    w.grid = blas_grid_create(gpu, MPI_COMM_WORLD, 1, size);
    require_success(gpu);

    ncclUniqueId id;
    ncclComm_t comm;
    require(!ncclGetUniqueId(&id), "NCCL");
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    require(!ncclCommInitRank(&comm, size, id, rank) &&
                !cublasMpCreate(&w.handle, blas_stream(gpu)) &&
                !cublasMpGridCreate(1, size, CUBLASMP_GRID_LAYOUT_ROW_MAJOR, comm, &w.direct_grid),
            "cuBLASMp's grid");

    begin_group("mp", argv + 1);
    const int64_t n = *sizes_or((const int64_t[]){8192, 0});
    measure_gemm(gpu, n, 1024, rank);
    if (n / size != 1024) measure_gemm(gpu, n, n / size, rank);
    measure_gemm(gpu, n / 8, 1024, rank);

    (void)cublasMpGridDestroy(w.direct_grid);
    (void)cublasMpDestroy(w.handle);
    (void)ncclCommDestroy(comm);
    blas_grid_destroy(w.grid);
    blas_destroy(gpu);
    MPI_Finalize();
    return rank ? 0 : end_group();
}

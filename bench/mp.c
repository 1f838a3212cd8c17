/* mpirun -n PROCESSES mp [N] times blas_mp_gemm on N x N doubles, or 8192, against cuBLASMp called
 * by hand on the same memory, with its descriptors and workspace ready. It fails if the two
 * answers differ. */
#include <tgblas/mp.h>

#include "measure.h"

enum { ROUNDS = 20, CALLS = 4 };

static struct {
    blas_grid *grid;
    blas_mp_array(double) A, B, C, by_hand;
    cublasMpHandle_t handle;
    cublasMpGrid_t hand_grid;
    cublasMpMatrixDescriptor_t shape;
    void *device, *host;
    size_t device_bytes, host_bytes;
} w;

static const double one = 1, zero = 0;
#define GEMM_ARGUMENTS                                                                             \
    w.handle, CUBLAS_OP_N, CUBLAS_OP_N, w.A.rows, w.A.rows, w.A.rows, &one, w.A.local.data, 1, 1,  \
        w.shape, w.B.local.data, 1, 1, w.shape, &zero, w.by_hand.local.data, 1, 1, w.shape,        \
        CUBLAS_COMPUTE_64F

static void run_by_hand(void *unused) {
    (void)unused;
    require(!cublasMpGemm(GEMM_ARGUMENTS, w.device, w.device_bytes, w.host, w.host_bytes),
            "cublasMpGemm");
}

static void run_tgblas(void *unused) {
    (void)unused;
    blas_mp_gemm(w.grid, CUBLAS_OP_N, CUBLAS_OP_N, 1, w.A, w.B, 0, w.C);
}

static void set_up(blas_ctx *gpu, int64_t n, int64_t block, int rank) {
    blas_mp_array(double) *const all[] = {&w.A, &w.B, &w.C, &w.by_hand};
    for (int32_t i = 0; i < 4; i++) {
        all[i]->block = block;
        blas_mp_resize(w.grid, all[i], n, n);
        blas_eval(gpu, "x = sin(row() * 1.3 + col() * (0.7 + seed))", blas_as("x", all[i]->local),
                  blas_as("seed", 4.0 * rank + i));
    }
    require_success(gpu);
    require(!cublasMpMatrixDescriptorCreate(n, n, block, block, 0, 0,
                                            w.A.local.rows ? w.A.local.rows : 1, CUDA_R_64F,
                                            w.hand_grid, &w.shape) &&
                !cublasMpGemm_bufferSize(GEMM_ARGUMENTS, &w.device_bytes, &w.host_bytes),
            "cuBLASMp's workspace");
    w.device = device_memory(w.device_bytes + 1);
    w.host = host_memory(w.host_bytes + 1);
}

/* Not `race`, where each process would choose its own number of calls. */
static void compare(blas_ctx *gpu, int64_t n, int64_t block, int rank) {
    set_up(gpu, n, block, rank);
    contender *const runs[] = {run_by_hand, run_tgblas};
    double seconds[2][ROUNDS];
    for (int32_t round = -1; round < ROUNDS; round++)
        for (int32_t turn = 0; turn < 2; turn++) {
            const int32_t i = (round + turn) & 1;
            seconds[i][round < 0 ? 0 : round] = time_calls(runs[i], NULL, CALLS);
        }
    int64_t differ = 0;
    blas_eval(gpu, "differ = sum(C != D)", &differ, blas_as("C", w.C.local),
              blas_as("D", w.by_hand.local));
    require_success(gpu);
    require(!differ, "the same answer");
    const double by_hand = median(seconds[0], ROUNDS), ours = median(seconds[1], ROUNDS);
    if (!rank)
        printf("n %5" PRId64 ", block %4" PRId64 ": by hand %8.3f ms, tgblas %8.3f ms, %.3fx\n", n,
               block, by_hand * 1e3, ours * 1e3, by_hand / ours);
    (void)cublasMpMatrixDescriptorDestroy(w.shape);
    free_on_device(&w.device, 1);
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
                !cublasMpGridCreate(1, size, CUBLASMP_GRID_LAYOUT_ROW_MAJOR, comm, &w.hand_grid),
            "cuBLASMp's grid");

    const int64_t n = argc > 1 ? strtoll(argv[1], NULL, 10) : 8192;
    compare(gpu, n, 1024, rank);
    compare(gpu, n, n / size, rank);
    compare(gpu, n / 8, 1024, rank);

    (void)cublasMpGridDestroy(w.hand_grid);
    (void)cublasMpDestroy(w.handle);
    (void)ncclCommDestroy(comm);
    blas_grid_destroy(w.grid);
    blas_destroy(gpu);
    MPI_Finalize();
    return 0;
}

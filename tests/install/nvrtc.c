/* Uses each of the toolkit's libraries without a GPU, and has NVRTC compile a kernel. */
#include <stdio.h>
#include <tgblas.h>
#ifdef TGBLAS_CUSOLVER
#include <cusolverDn.h>
#endif

int main(void) {
    int major = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    printf("cuBLAS %d, cuBLASLt %zu: %s\n", major, cublasLtGetVersion(),
           cudaGetErrorString(cudaSuccess));
#ifdef TGBLAS_CUSOLVER
    int solver = 0;
    cusolverGetProperty(MAJOR_VERSION, &solver);
    printf("cuSOLVER %d\n", solver);
    if (solver != CUSOLVER_VER_MAJOR) return 1;
#endif

    nvrtcProgram program;
    if (nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, NULL, NULL)) return 1;
    nvrtcResult result = nvrtcCompileProgram(program, 0, NULL);
    puts(nvrtcGetErrorString(result));
    nvrtcDestroyProgram(&program);
    return result != NVRTC_SUCCESS || major != CUBLAS_VER_MAJOR;
}

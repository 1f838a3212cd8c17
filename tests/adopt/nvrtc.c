/* Uses each of the toolkit's libraries without a GPU, and has NVRTC compile a kernel. */
#include <stdio.h>
#include <tgblas.h>

int main(void) {
    int major = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    printf("cuBLAS %d, cuBLASLt %zu: %s\n", major, cublasLtGetVersion(),
           cudaGetErrorString(cudaSuccess));

    nvrtcProgram program;
    if (nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, NULL, NULL)) return 1;
    nvrtcResult result = nvrtcCompileProgram(program, 0, NULL);
    puts(nvrtcGetErrorString(result));
    nvrtcDestroyProgram(&program);
    return result != NVRTC_SUCCESS || major != CUBLAS_VER_MAJOR;
}

/* if-gpu PROGRAM [ARGUMENT...] runs the program if a GPU answers. Otherwise it says why not and
 * exits with 77, which Meson reports as a skipped test. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: if-gpu PROGRAM [ARGUMENT...]\n", stderr);
        return 2;
    }
    int devices = 0;
    cudaError_t error = cudaGetDeviceCount(&devices);
    if (error != cudaSuccess) {
        printf("no GPU answers: %s\n", cudaGetErrorString(error));
        return 77;
    }
    execvp(argv[1], argv + 1);
    perror(argv[1]);
    return 127;
}

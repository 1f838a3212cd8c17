/* BLAS_PRECISION_SPLIT is taken only on GPUs whose bfloat16 rate is ten times their float rate. */
#include <tgblas.h>

int main(void) {
    const struct {
        const char *name;
        int arch;
        bool pays;
    } gpus[] = {{"T4", 75, false},   {"A100", 80, true},      {"RTX 3090", 86, false},
                {"Orin", 87, false}, {"RTX 4090", 89, false}, {"H100", 90, true},
                {"B200", 100, true}, {"B300", 103, true},     {"RTX 5090", 120, false}};
    int failed = 0;
    for (size_t i = 0; i < sizeof gpus / sizeof *gpus; i++) {
        const tgblas_device device = {.arch = gpus[i].arch};
        if (tgblas_has_fast_bf16(&device) != gpus[i].pays) failed = puts(gpus[i].name) >= 0;
    }
    return failed;
}

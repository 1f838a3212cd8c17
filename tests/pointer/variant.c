#include "variant.h"

/* Removes and returns the lowest digit of a mixed-radix number. */
static int take_digit(int *number, int base) {
    const int digit = *number % base;
    *number /= base;
    return digit;
}

static int choose(int *number, unsigned is_varied, int choices) {
    return is_varied ? take_digit(number, choices) : 0;
}

bool next_variant(source_line where, variant *v, unsigned varied) {
    static const int shapes[][3] = {{7, 5, 3}, {4, 9, 11}};
    static const int incs[][2] = {{1, 1}, {2, 3}, {-2, 3}, {2, -1}, {-1, -3}};
    static const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};

    expect_rest_unchanged_at(where);

    int rest = v->passes++;
    const int *const shape = shapes[take_digit(&rest, 2)];
    const int *const inc =
        incs[choose(&rest, varied & (INCS | POSITIVE_INCS), varied & INCS ? 5 : 2)];
    int op = choose(&rest, varied & (OP | OP_N_OR_T | OP_N_OR_C), varied & OP ? 3 : 2);
    if (varied & OP_N_OR_C) op *= 2;
    const int op_b = choose(&rest, varied & OP_B, 3);
    const int upper = choose(&rest, varied & UPLO, 2);
    const int right = choose(&rest, varied & SIDE, 2);
    const int unit = choose(&rest, varied & DIAG, 2);

    *v = (variant){.m = shape[0],
                   .n = shape[1],
                   .k = shape[2],
                   .incx = inc[0],
                   .incy = inc[1],
                   .op = ops[op],
                   .op_b = ops[op_b],
                   .uplo = upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER,
                   .side = right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT,
                   .diag = unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
                   .passes = v->passes};
    describe_case("m=%d n=%d k=%d incx=%d incy=%d op=%c op_b=%c uplo=%c side=%c diag=%c", shape[0],
                  shape[1], shape[2], inc[0], inc[1], "NTC"[op], "NTC"[op_b], "LU"[upper],
                  "LR"[right], "NU"[unit]);
    return rest == 0;
}

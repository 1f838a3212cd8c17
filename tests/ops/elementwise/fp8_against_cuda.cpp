/* The FP8 conversions agree with those of <cuda_fp8.h>, which also run on a CPU. fp8.c holds copies
 * and formulas to the same values. */
#include <cmath>
#include <cstdio>

#include <cuda_fp8.h>
#include <tgblas.h>

static_assert(std::is_same_v<blas_array(__nv_fp8_e4m3), blas_array_fp8_e4m3>);
static_assert(std::is_same_v<blas_view(__nv_fp8_e5m2), blas_view_fp8_e5m2>);

template <class Theirs, class Ours>
static int32_t differences(Ours (*from_float)(float), float (*to_float)(Ours)) {
    int32_t count = 0;
    for (int32_t code = 0; code < 256; code++) {
        Theirs theirs;
        theirs.__x = static_cast<uint8_t>(code);
        const float wanted = static_cast<float>(theirs), got = to_float(Ours{theirs.__x});
        count += std::isnan(wanted) ? !std::isnan(got)
                                    : got != wanted || std::signbit(got) != std::signbit(wanted);
    }
    /* Every value and every rounding boundary is a float whose lower half is 0. */
    for (uint32_t upper = 0; upper < 1U << 16U; upper++)
        for (const uint32_t lower : {0U, 1U, 0xffffU}) {
            const uint32_t bits = upper << 16U | lower;
            float x = 0;
            memcpy(&x, &bits, sizeof x);
            const Ours got = from_float(x);
            count += std::isnan(x) ? !std::isnan(to_float(got)) : got.bits != Theirs(x).__x;
        }
    return count;
}

int main() {
    const int32_t e4m3 =
                      differences<__nv_fp8_e4m3>(blas_fp8_e4m3_from_float, blas_fp8_e4m3_to_float),
                  e5m2 =
                      differences<__nv_fp8_e5m2>(blas_fp8_e5m2_from_float, blas_fp8_e5m2_to_float);
    printf("%d differences in E4M3, and %d in E5M2\n", e4m3, e5m2);
    return e4m3 || e5m2;
}

#include "arguments.h"

static void fill_randomly(void *array, size_t bytes) {
    for (int64_t i = 0; i < (int64_t)(bytes / sizeof(element)); i++)
        store_number(ELEMENT, array, i, random_number(ELEMENT));
}

static device_data *fresh_device_data(void) {
    device_data *const data = test_memory(sizeof *data);
    fill_randomly(data->matrices, sizeof data->matrices);
    fill_randomly(data->vectors, sizeof data->vectors);
    return data;
}

static host_data *fresh_host_data(void) {
    host_data *const data = test_memory(sizeof *data);
    /* With positive real parts, since rotmg takes them as weights. */
    store_number(ELEMENT, &data->alpha, 0, 2 + random_number(ELEMENT));
    store_number(ELEMENT, &data->beta, 0, 2 + random_number(ELEMENT));
    data->real_alpha = random_real();
    data->real_beta = random_real();
    data->param[0] = -1;
    for (int i = 1; i < 5; i++) data->param[i] = random_real();
    return data;
}

static void *pointers_to_items(cuda_element (*items)[ITEM_ROOM]) {
    cuda_element *pointers[BATCH];
    for (int k = 0; k < BATCH; k++) pointers[k] = items[k];
    return place_bytes((const void *)pointers, sizeof pointers);
}

arguments fresh_arguments(void) {
    enum { M = 24, N = 20, K = 12 };
    seed_random(1);
    host_data *const host = fresh_host_data();
    device_data *const image = fresh_device_data();
    for (int i = 0; i < BATCH * N; i++) image->pivots[i] = N - i % N > 2 ? i % N + 2 : N;
    device_data *const device = place_bytes(image, sizeof *image);

    /* clang-format off */
    return (arguments){
        .device = device, .host = host,
        .op = CUBLAS_OP_T, .plain = CUBLAS_OP_N, .uplo = CUBLAS_FILL_MODE_UPPER,
        .side = CUBLAS_SIDE_RIGHT, .diag = CUBLAS_DIAG_NON_UNIT,
        .m = M, .n = N, .k = K, .kl = 2, .ku = 3, .lda = 28, .ldb = 32, .ldc = 36,
        .incx = 2, .incy = 3, .stride = ITEM_ROOM, .count = BATCH,
        .A = device->matrices[0][0], .B = device->matrices[1][0], .C = device->matrices[2][0],
        .x = device->vectors[0], .y = device->vectors[1],
        .As = (const cuda_element *const *)pointers_to_items(device->matrices[0]),
        .Bs = (const cuda_element *const *)pointers_to_items(device->matrices[1]),
        .Cs = (cuda_element *const *)pointers_to_items(device->matrices[2]),
        .Ds = (cuda_element *const *)pointers_to_items(device->matrices[3]),
        .pivots = device->pivots, .infos = device->infos,
        .alpha = &host->alpha, .beta = &host->beta, .result = &host->result,
        .real_alpha = &host->real_alpha, .real_beta = &host->real_beta,
        .real_result = &host->real_result, .param = host->param,
        .index = &host->index, .host_info = &host->info,
        .groups = 1, .ops = {CUBLAS_OP_N}, .ms = {M}, .ns = {N}, .ks = {K}, .lds = {32},
        .group_sizes = {BATCH},
    };
    /* clang-format on */
}

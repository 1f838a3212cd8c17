/* GPT-2 of any size: continues a prompt with the likeliest token, again and again, and prints the
 * new tokens' numbers. gpt2_export.py writes the file that it reads, and turns numbers into text.
 *
 * Each step runs the whole sequence again. A server would keep each layer's keys and values. */
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tgblas.h>

enum { NEW_TOKENS = 20, LARGEST_SIZE = 1 << 20, SKIPPED = 77 };

/* Every matrix is row-major, and has a row for each token or for each input of a layer. */
typedef blas_array_float matrix;
typedef blas_view_float view;

typedef struct {
    matrix weight, bias;
} layer;

typedef struct {
    layer attention_norm, qkv, mix, mlp_norm, up, down;
} block;

typedef struct {
    int64_t depth, heads, width, context, vocabulary, length;
    int *tokens; /* on the host, with room for the whole context */
    matrix words, positions;
    block *blocks;
    layer last_norm;
    blas_array_int ids;
    matrix x, delta, y, qkv, scores, hidden, logits; /* sized once, for the whole context */
} model;

static bool make(blas_ctx *gpu, matrix *A, int64_t rows, int64_t cols, int64_t count) {
    A->order = BLAS_ROW_MAJOR;
    return blas_resize(gpu, A, rows, cols, count) == CUBLAS_STATUS_SUCCESS;
}

static bool read_matrix(blas_ctx *gpu, FILE *file, matrix *A, int64_t rows, int64_t cols) {
    if (!make(gpu, A, rows, cols, 1)) return false;
    const size_t size = (size_t)A->size;
    float *host = malloc(size * sizeof *host);
    const bool ok = host && fread(host, sizeof *host, size, file) == size &&
                    blas_upload(gpu, A, host) == CUBLAS_STATUS_SUCCESS;
    free(host);
    return ok;
}

static bool read_layer(blas_ctx *gpu, FILE *file, layer *l, int64_t rows, int64_t cols) {
    return read_matrix(gpu, file, &l->weight, rows, cols) &&
           read_matrix(gpu, file, &l->bias, 1, cols);
}

/* Reads the model and the prompt. Even if it fails, the caller frees m->tokens and m->blocks. */
static bool load(blas_ctx *gpu, FILE *file, model *m) {
    *m = (model){0};
    char magic[4];
    int32_t size[6];
    if (fread(magic, 4, 1, file) != 1 || memcmp(magic, "GPT2", 4) != 0) return false;
    for (int32_t i = 0; i < 6; i++)
        if (fread(&size[i], 4, 1, file) != 1 || size[i] < 1 || size[i] > LARGEST_SIZE) return false;
    *m = (model){.depth = size[0],
                 .heads = size[1],
                 .width = size[2],
                 .context = size[3],
                 .vocabulary = size[4],
                 .length = size[5]};
    const int64_t n = m->context, d = m->width;
    m->tokens = calloc((size_t)n, sizeof *m->tokens);
    m->blocks = calloc((size_t)m->depth, sizeof *m->blocks);
    if (!m->tokens || !m->blocks || m->length > n || d % m->heads != 0) return false;

    bool ok = fread(m->tokens, sizeof *m->tokens, (size_t)m->length, file) == (size_t)m->length &&
              read_matrix(gpu, file, &m->words, m->vocabulary, d) &&
              read_matrix(gpu, file, &m->positions, n, d);
    for (block *b = m->blocks; ok && b < m->blocks + m->depth; b++)
        ok = read_layer(gpu, file, &b->attention_norm, 1, d) &&
             read_layer(gpu, file, &b->qkv, d, 3 * d) && read_layer(gpu, file, &b->mix, d, d) &&
             read_layer(gpu, file, &b->mlp_norm, 1, d) && read_layer(gpu, file, &b->up, d, 4 * d) &&
             read_layer(gpu, file, &b->down, 4 * d, d);
    return ok && read_layer(gpu, file, &m->last_norm, 1, d) && fgetc(file) == EOF &&
           make(gpu, &m->x, n, d, 1) && make(gpu, &m->delta, n, d, 1) &&
           make(gpu, &m->y, n, d, 1) && make(gpu, &m->qkv, n, 3 * d, 1) &&
           make(gpu, &m->scores, n, n, m->heads) && make(gpu, &m->hidden, n, 4 * d, 1) &&
           make(gpu, &m->logits, n, m->vocabulary, 1);
}

/* The rows of A that the sequence has reached. */
static view used(const model *m, matrix A) { return blas_block(A, 0, 0, m->length, A.cols); }

/* Views the heads, which lie side by side from this column of A, as a batch. Nothing is copied. */
static view heads(const model *m, matrix A, int64_t col) {
    const int64_t size = m->width / m->heads;
    return blas_batch(blas_block(A, 0, col, m->length, size), m->heads, size);
}

/* The residual connection and the layer norm after it, in one pass over x. */
static void add_and_norm(blas_ctx *gpu, view x, view delta, const layer *norm, view y) {
    blas_eval(gpu,
              "x += delta; let d = x - row_mean(x);"
              "y = d * rsqrt(row_mean(d * d) + 1e-5) * weight + bias",
              x, delta, y, norm->weight, norm->bias);
}

/* From m->qkv to m->y. A token attends to itself and to those before it. */
static void attend(blas_ctx *gpu, model *m) {
    const view Q = heads(m, m->qkv, 0), K = heads(m, m->qkv, m->width),
               V = heads(m, m->qkv, 2 * m->width),
               S = blas_block(m->scores, 0, 0, m->length, m->length);
    blas_mat_gemm(gpu, 1 / sqrtf((float)Q.cols), Q, blas_transposed(K), 0, S);
    blas_eval(gpu,
              "let seen = col() <= row() ? S : -INFINITY;"
              "let e = exp(seen - row_max(seen)); S = e * (1 / row_sum(e))",
              S);
    blas_mat_gemm(gpu, 1, S, V, 0, heads(m, m->y, 0));
}

/* Row i of m->logits scores each token as the one after m->tokens[0..i]. The calls are only queued,
 * and a failure is left for the caller's blas_check. */
static void forward(blas_ctx *gpu, model *m) {
    blas_upload(gpu, &m->ids, m->tokens, m->context);
    const blas_view_int token = blas_slice(m->ids, 0, m->length, 1);
    const view x = used(m, m->x), delta = used(m, m->delta), y = used(m, m->y),
               hidden = used(m, m->hidden), position = used(m, m->positions);

    blas_eval(gpu, "x = words[token, col()] + position; delta = 0", x, delta, m->words, token,
              position);
    for (const block *b = m->blocks; b < m->blocks + m->depth; b++) {
        add_and_norm(gpu, x, delta, &b->attention_norm, y);
        blas_mat_linear(gpu, y, b->qkv.weight, b->qkv.bias, BLAS_IDENTITY, used(m, m->qkv));
        attend(gpu, m);
        blas_mat_linear(gpu, y, b->mix.weight, b->mix.bias, BLAS_IDENTITY, delta);

        add_and_norm(gpu, x, delta, &b->mlp_norm, y);
        blas_mat_linear(gpu, y, b->up.weight, b->up.bias, BLAS_GELU, hidden);
        blas_mat_linear(gpu, hidden, b->down.weight, b->down.bias, BLAS_IDENTITY, delta);
    }
    add_and_norm(gpu, x, delta, &m->last_norm, y);
    blas_mat_gemm(gpu, 1, y, blas_transposed(m->words), 0, used(m, m->logits));
}

/* Appends and prints tokens until there are enough, or the context is full. */
static bool generate(blas_ctx *gpu, model *m) {
    for (int32_t i = 0; i < NEW_TOKENS && m->length < m->context; i++) {
        forward(gpu, m);
        const view last = blas_row(m->logits, m->length - 1);
        int next = 0;
        blas_eval(gpu, "next = argmax(last)", &next, last);
        if (blas_check(gpu) != CUBLAS_STATUS_SUCCESS) return false;
        m->tokens[m->length++] = next;
        printf("%d\n", next);
    }
    return true;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "gpt2.bin";
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        fprintf(stderr,
                "Get a model and run it with gpt2_export.py, from tgblas's examples:\n"
                "  pip install torch transformers\n"
                "  python3 gpt2_export.py write distilbert/distilgpt2 'Once upon a time' gpt2.bin\n"
                "  %s gpt2.bin | python3 gpt2_export.py text distilbert/distilgpt2\n",
                argv[0]);
        return argc > 1 ? 1 : SKIPPED;
    }

    blas_ctx *gpu = blas_create(NULL);
    model m;
    const bool ok = load(gpu, file, &m) && generate(gpu, &m);
    if (!ok && *blas_message(gpu))
        fprintf(stderr, "%s\n", blas_message(gpu));
    else if (!ok)
        fprintf(stderr, "%s: cannot read it as a file from gpt2_export.py\n", path);
    fclose(file);
    free(m.tokens);
    free(m.blocks);
    blas_destroy(gpu);
    return !ok;
}

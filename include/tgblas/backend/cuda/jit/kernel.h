/* How a kernel is described, and the text that comes of it. Nothing here needs CUDA.
 *
 * A kernel is pieces of source, named constants and operands. Its source defines
 *
 *     extern "C" __global__ void kernel(const Operands operands, ...)
 *
 * and sees each constant under its name, and operand i as operands.of[i], whose elements are
 * Operand<i> and whose form is FORMS[i]. A context compiles it once for each set of constants,
 * types and forms. trmv.h is a short model. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_KERNEL_H
#define TGBLAS_BACKEND_CUDA_JIT_KERNEL_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../work.h"
#include "compiled.h"
#include "prelude.h"

typedef struct {
    const char *name;
    int32_t value;
} tgblas_constant;

/* With too little room, it only counts. */
typedef struct {
    char *letters;
    size_t length, room;
} tgblas_text;

/* What writes the last piece of a kernel that is made at run time. Its subject keeps the compiled
 * kernels, so that they can go when it does. */
typedef struct {
    void (*write)(tgblas_text *text, const void *subject);
    const void *subject;
    tgblas_compiled **compiled;
} tgblas_generator;

/* Each source file has its own copy of the pieces, so a kernel is known by its name. */
typedef struct {
    const char *name;
    const char *const *fragments;
    int32_t fragment_count;
    const tgblas_constant *constants;
    int32_t constant_count;
    const tgblas_operand *operands;
    int32_t operand_count;
    const tgblas_generator *generator; /* or NULL */
} tgblas_kernel;

/* The GPU that a kernel is compiled for. */
typedef struct {
    int32_t arch;             /* its compute capability: 90, say */
    int32_t resident_threads; /* the most that one multiprocessor holds */
} tgblas_target;

typedef struct {
    int64_t blocks;
    uint32_t threads_x, threads_y;
} tgblas_grid;

__attribute__((format(printf, 2, 3), cold)) static inline void
tgblas_append(tgblas_text *text, const char *format, ...) {
    const bool fits = text->length < text->room;
    va_list values;
    va_start(values, format);
    text->length += (size_t)vsnprintf(fits ? text->letters + text->length : NULL,
                                      fits ? text->room - text->length : 0, format, values);
    va_end(values);
}

#define TGBLAS_TYPE_SOURCE(_, type, T, ...)                                                        \
    tgblas_append(text, "template <> struct Coded<%d> { using Type = " #T "; };\n", type);

TGBLAS_COLD void tgblas_write_kernel(tgblas_text *text, const tgblas_kernel *kernel,
                                     tgblas_target target) {
    tgblas_append(
        text, "#define UNROLL _Pragma(\"unroll\")\nconstexpr int ARCH = %d, RESIDENT_THREADS = %d",
        target.arch, target.resident_threads);
    for (int32_t i = 0; i < kernel->constant_count; i++)
        tgblas_append(text, ", %s = %d", kernel->constants[i].name, kernel->constants[i].value);
    tgblas_append(text, ";\nconstexpr int OPERANDS = %d, TYPES[] = {", kernel->operand_count);
    for (int32_t i = 0; i < kernel->operand_count; i++)
        tgblas_append(text, "%d, ", kernel->operands[i].type);
    tgblas_append(text, "}, LAYOUTS[] = {");
    for (int32_t i = 0; i < kernel->operand_count; i++)
        tgblas_append(text, "%d, ", kernel->operands[i].layout);
    tgblas_append(text, "};\n#ifdef __CUDACC_RTC__\n%s\n#endif\n%s\n", tgblas_ptx_source(),
                  tgblas_types_source());
    TGBLAS_ELEMENTS(TGBLAS_TYPE_SOURCE, )
    tgblas_append(text, "%s\n%s\n%s\n%s\n%s\n", tgblas_number_source(), tgblas_operand_source(),
                  tgblas_conversions_source(), tgblas_arithmetic_source(),
                  tgblas_operands_source());
    for (int32_t i = 0; i < kernel->fragment_count; i++)
        tgblas_append(text, "%s\n", kernel->fragments[i]);
    if (kernel->generator) kernel->generator->write(text, kernel->generator->subject);
}

/* All of its source, for the caller to free; or NULL. */
TGBLAS_COLD char *tgblas_text_of(const tgblas_kernel *kernel, tgblas_target target) {
    tgblas_text measured = {NULL, 0, 0};
    tgblas_write_kernel(&measured, kernel, target);
    tgblas_text text = {(char *)malloc(measured.length + 1), 0, measured.length + 1};
    if (!text.letters) return NULL;
    tgblas_write_kernel(&text, kernel, target);
    /* A statement to a line, because a compiler quotes the line that it objects to. */
    bool quoted = false;
    for (char *c = text.letters; *c; c++) {
        quoted ^= *c == '"';
        if (!quoted && c[0] == ';' && c[1] == ' ') c[1] = '\n';
    }
    return text.letters;
}

/* The key is what a kernel's text depends on, besides its name. */
static inline int32_t tgblas_key_length(const tgblas_kernel *kernel) {
    return kernel->constant_count + 2 * kernel->operand_count;
}

static inline int32_t tgblas_key_at(const tgblas_kernel *kernel, int32_t i) {
    if (i < kernel->constant_count) return kernel->constants[i].value;
    i -= kernel->constant_count;
    return i % 2 ? kernel->operands[i / 2].layout : kernel->operands[i / 2].type;
}

static inline bool tgblas_was_compiled_from(const tgblas_compiled *compiled,
                                            const tgblas_kernel *kernel) {
    if (compiled->key_length != tgblas_key_length(kernel)) return false;
    for (int32_t i = 0; i < compiled->key_length; i++)
        if (((const int32_t *)(compiled + 1))[i] != tgblas_key_at(kernel, i)) return false;
    return !strcmp(compiled->name, kernel->name);
}

TGBLAS_COLD tgblas_compiled *tgblas_blank_for(const tgblas_kernel *kernel) {
    const int32_t length = tgblas_key_length(kernel);
    const size_t name_at = sizeof(tgblas_compiled) + (size_t)length * sizeof(int32_t),
                 name_bytes = strlen(kernel->name) + 1;
    tgblas_compiled *blank = (tgblas_compiled *)calloc(1, name_at + name_bytes);
    if (!blank) return NULL;
    blank->name = (const char *)memcpy((char *)blank + name_at, kernel->name, name_bytes);
    blank->key_length = length;
    for (int32_t i = 0; i < length; i++) ((int32_t *)(blank + 1))[i] = tgblas_key_at(kernel, i);
    return blank;
}

/* The kernel's entry, now first in the list, or in its generator's. It is blank at first use, and
 * NULL without memory. */
static inline tgblas_compiled *tgblas_entry_for(tgblas_compiled **list,
                                                const tgblas_kernel *kernel) {
    if (kernel->generator) list = kernel->generator->compiled;
    tgblas_compiled **link = list;
    while (*link && !tgblas_was_compiled_from(*link, kernel)) link = &(*link)->next;
    tgblas_compiled *compiled = *link ? *link : tgblas_blank_for(kernel);
    if (!compiled) return NULL;
    *link = compiled->next;
    compiled->next = *list;
    return *list = compiled;
}

#endif

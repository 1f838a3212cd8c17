/* How a launcher describes a kernel, and how that description becomes CUDA C++ source for NVRTC.
 * Nothing here needs CUDA. ops/triangular/kernel_trmv.h is a short example.
 *
 * A kernel is a list of source fragments, a list of named integer constants, and its operands. The
 * fragments, which follow those of prelude.h, must define
 *
 *     extern "C" __global__ void kernel(const Operands operands, ...)
 *
 * Besides each constant, as a constexpr int, the source can use:
 *
 *   operands.of[i]    operand i, a tgblas_operand
 *   OPERANDS          the number of operands
 *   Operand<i>        the element type of operand i
 *   LAYOUTS[i]        its layout flags, whose meaning each kernel defines
 *   ARCH              the compute capability, such as 90
 *   RESIDENT_THREADS  the most threads that a multiprocessor holds
 *   UNROLL            #pragma unroll
 *
 * Functions need no __device__. A context compiles a kernel once for each combination of constants,
 * element types and layout flags; see cache.h.
 *
 * In `test ? x : Struct{{value}}`, CUDA 13.0 does not zero the rest of the array, as C++ requires.
 * The emulator cannot show that, so give such a temporary all its elements. */
#ifndef TGBLAS_BACKEND_CUDA_JIT_KERNEL_H
#define TGBLAS_BACKEND_CUDA_JIT_KERNEL_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../error_flag.h"
#include "../../operand.h"
#include "../tuning.h"
#include "compiled.h"
#include "optional_fragments.h"
#include "prelude.h"

/* A compile-time constant of a kernel. */
typedef struct {
    const char *name;
    int32_t value;
} tgblas_constant;

/* A string buffer. `length` goes on counting past `capacity`, so a first pass with no buffer
 * measures the text. */
typedef struct {
    char *chars;
    size_t length, capacity;
} tgblas_text;

/* For a kernel whose last fragment is generated at run time: write(text, subject) appends that
 * fragment. The subject, such as a formula's pass, has its own cache list, `compiled`, so that its
 * kernels can be unloaded when it is freed. */
typedef struct {
    void (*write)(tgblas_text *text, const void *subject);
    const void *subject;
    tgblas_compiled **compiled;
} tgblas_generator;

/* The name identifies the fragments in the cache. Their addresses cannot, because each translation
 * unit has its own copy of the text. */
typedef struct {
    const char *name;
    const char *const *fragments; /* one that is NULL is left out */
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

/* A 1-D grid of 2-D thread blocks. */
typedef struct {
    int64_t blocks;
    uint32_t threads_x, threads_y;
    uint32_t shared_bytes; /* dynamic shared memory, up to tgblas_max_shared_bytes */
} tgblas_grid;

TGBLAS_COLD_PRINTF(2) static inline void tgblas_append(tgblas_text *text, const char *format, ...) {
    const bool fits = text->length < text->capacity;
    va_list values;
    va_start(values, format);
    text->length += (size_t)vsnprintf(fits ? text->chars + text->length : NULL,
                                      fits ? text->capacity - text->length : 0, format, values);
    va_end(values);
}

#define TGBLAS_TYPE_NAME(_, type, T, ...) #T,

/* Appends the whole source: the constants, the prelude, the kernel's fragments and the generated
 * code. */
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
    tgblas_append(text, "};\n%s\n%s\n", tgblas_ptx_source(), tgblas_types_source());
    const char *const type_names[] = {TGBLAS_ELEMENTS(TGBLAS_TYPE_NAME, )};
    for (int32_t row = 0; row < TGBLAS_ROWS; row++)
        tgblas_append(text, "template <> struct Coded<%d> { using Type = %s; };\n", 1 << row,
                      type_names[row]);
    tgblas_append(text, "%s\n%s\n%s\n%s\n%s\n", tgblas_number_source(), tgblas_operand_source(),
                  tgblas_conversions_source(), tgblas_arithmetic_source(),
                  tgblas_operands_source());
    for (int32_t i = 0; i < kernel->fragment_count; i++)
        if (kernel->fragments[i]) tgblas_append(text, "%s\n", kernel->fragments[i]);
    if (kernel->generator) kernel->generator->write(text, kernel->generator->subject);
}

/* The kernel's whole source, which the caller frees, or NULL if out of memory. */
TGBLAS_COLD char *tgblas_text_of(const tgblas_kernel *kernel, tgblas_target target) {
    tgblas_text measured = {NULL, 0, 0};
    tgblas_write_kernel(&measured, kernel, target);
    tgblas_text text = {(char *)malloc(measured.length + 1), 0, measured.length + 1};
    if (!text.chars) return NULL;
    tgblas_write_kernel(&text, kernel, target);
    /* Stringifying put each fragment on one line. Break the lines after statements, because a
     * compiler's diagnostics quote the whole line. */
    bool quoted = false;
    for (char *c = text.chars; *c; c++) {
        quoted ^= *c == '"';
        if (!quoted && c[0] == ';' && c[1] == ' ') c[1] = '\n';
    }
    return text.chars;
}

#endif

/* Names, selects and prints figures. See result.h. */
#include "result.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "device.h"

enum { MAX_ARGUMENTS = 64 };
typedef enum { OPERATION, TYPE, LAYOUT, SIZE } argument_kind;

static struct {
    const char *name;
    struct {
        const char *text;
        argument_kind kind;
        bool used;
    } arguments[MAX_ARGUMENTS];
    int32_t argument_count;
    int64_t sizes[MAX_ARGUMENTS + 1];
    int64_t sample;
    FILE *only;
    int32_t reported, wrong;
} group;

/* The positive number that `text` is, or 0. */
static int64_t parse_size(const char *text) {
    char *end;
    const int64_t size = strtoll(text, &end, 10);
    return *end || size < 0 ? 0 : size;
}

static argument_kind kind_of(const char *text) {
    if (strlen(text) == 1 && strchr("SDCZ", *text)) return TYPE;
    if (!strcmp(text, "col-major") || !strcmp(text, "row-major")) return LAYOUT;
    return parse_size(text) ? SIZE : OPERATION;
}

void begin_group(const char *name, char *const *arguments) {
    group.name = name;
    for (int32_t sizes = 0; *arguments; arguments++) {
        require(group.argument_count < MAX_ARGUMENTS, "there are too many arguments");
        const argument_kind kind = kind_of(*arguments);
        group.arguments[group.argument_count].text = *arguments;
        group.arguments[group.argument_count++].kind = kind;
        if (kind == SIZE) group.sizes[sizes++] = parse_size(*arguments);
    }
    const char *sample = getenv("BENCH_SAMPLE"), *only = getenv("BENCH_ONLY");
    group.sample = sample ? parse_size(sample) : 1;
    require(group.sample, "BENCH_SAMPLE must be a positive number");
    group.only = only ? fopen(only, "r") : NULL;
    require(group.only || !only, "opening BENCH_ONLY");
}

int end_group(void) {
    bool failed = group.wrong > 0;
    if (failed) fprintf(stderr, "%s: %d wrong answers\n", group.name, group.wrong);
    for (int32_t i = 0; i < group.argument_count; i++) {
        if (group.arguments[i].used) continue;
        fprintf(stderr, "%s: '%s' matches nothing\n", group.name, group.arguments[i].text);
        failed = true;
    }
    if (!group.reported) fprintf(stderr, "%s: nothing was measured\n", group.name);
    return failed || !group.reported;
}

const int64_t *sizes_or(const int64_t *defaults) {
    for (int32_t i = 0; i < group.argument_count; i++)
        group.arguments[i].used |= group.arguments[i].kind == SIZE;
    return group.sizes[0] ? group.sizes : defaults;
}

static void format_name(const result *r, char name[MAX_NAME]) {
    char *end = name + sprintf(name, "%s", r->operation);
    if (r->type) end += sprintf(end, " %s", r->type);
    if (r->variant) end += sprintf(end, " %s", r->variant);
    if (r->n) end += sprintf(end, " n=%" PRId64, r->n);
    if (r->k) end += sprintf(end, " k=%" PRId64, r->k);
    if (r->count) (void)sprintf(end, " count=%" PRId64, r->count);
}

/* Whether an argument of this kind names `value`, or there is no argument of this kind. */
static bool arguments_allow(argument_kind kind, const char *value) {
    bool any = false, named = false;
    for (int32_t i = 0; i < group.argument_count; i++) {
        if (group.arguments[i].kind != kind) continue;
        const char *text = group.arguments[i].text;
        const bool same = value && (kind == LAYOUT ? !!strstr(value, text) : !strcmp(value, text));
        group.arguments[i].used |= same;
        any = true, named |= same;
    }
    return !any || named;
}

/* FNV-1a, followed by a multiplication that lets the last characters reach the bits in use. */
static uint64_t hash(const char *text) {
    uint64_t h = 0xcbf29ce484222325u;
    for (; *text; text++) h = (h ^ (unsigned char)*text) * 0x100000001b3u;
    return (h ^ h >> 32) * 0x9e3779b97f4a7c15u >> 32;
}

static bool is_listed(const char *name, FILE *list) {
    rewind(list);
    for (char line[MAX_NAME + 1]; fgets(line, sizeof line, list);) {
        line[strcspn(line, "\n")] = '\0';
        if (!strcmp(line, name)) return true;
    }
    return false;
}

bool is_selected(const result *r) {
    const bool operation = arguments_allow(OPERATION, r->operation),
               type = arguments_allow(TYPE, r->type), layout = arguments_allow(LAYOUT, r->variant);
    char name[MAX_NAME];
    format_name(r, name);
    return operation && type && layout && hash(name) % (uint64_t)group.sample == 0 &&
           (!group.only || is_listed(name, group.only));
}

void add_detail(result *r, const char *key, double value) {
    int32_t i = 0;
    while (i < MAX_DETAILS && r->details[i].key) i++;
    require(i < MAX_DETAILS, "at most MAX_DETAILS details");
    r->details[i].key = key, r->details[i].value = value;
}

static void print_text(const char *key, const char *text) {
    if (text) printf(", \"%s\": \"%s\"", key, text);
}

/* JSON has no NaN or infinity, so those print as the largest float. */
static void print_number(const char *key, double value) {
    if (value != 0) printf(", \"%s\": %.10g", key, fmin(value, FLT_MAX));
}

static double detail_or(const result *r, const char *key, double otherwise) {
    for (int32_t i = 0; i < MAX_DETAILS && r->details[i].key; i++)
        if (!strcmp(r->details[i].key, key)) return r->details[i].value;
    return otherwise;
}

static void print_progress(const result *r, const char *name) {
    const double matrices = detail_or(r, "matrices", 1),
                 concurrent = detail_or(r, "first_call_concurrent", 0),
                 alone = detail_or(r, "first_call_alone", 0);
    if (matrices > 1)
        fprintf(stderr, "%s: %.4g ns each", name, 1e9 * r->seconds / matrices);
    else
        fprintf(stderr, "%s: %.4g ms", name, 1e3 * r->seconds);
    if (r->roofline_seconds > 0)
        fprintf(stderr, ", %.3g%%", 100 * r->roofline_seconds / r->seconds);
    if (r->baseline_seconds > 0)
        fprintf(stderr, ", %.2fx %s", r->baseline_seconds / r->seconds, r->baseline);
    if (concurrent > 0) fprintf(stderr, ", first %.2f s", concurrent);
    if (alone > 0) fprintf(stderr, ", first alone %.2f s", alone);
    fputc('\n', stderr);
}

void report(const result *r) {
    char name[MAX_NAME];
    format_name(r, name);
    printf("{\"group\": \"%s\", \"name\": \"%s\", \"correct\": %s, \"seconds\": %.10g", group.name,
           name, r->correct ? "true" : "false", r->seconds);
    print_text("baseline", r->baseline);
    print_number("baseline_seconds", r->baseline_seconds);
    print_number("roofline_seconds", r->roofline_seconds);
    print_text("operation", r->operation);
    print_text("type", r->type);
    print_text("variant", r->variant);
    print_text("family", r->family);
    print_number("n", (double)r->n);
    print_number("k", (double)r->k);
    print_number("count", (double)r->count);
    for (int32_t i = 0; i < MAX_DETAILS && r->details[i].key; i++)
        print_number(r->details[i].key, r->details[i].value);
    printf("}\n");
    (void)fflush(stdout);
    if (getenv("BENCH_PROGRESS")) print_progress(r, name);
    if (!r->correct) fprintf(stderr, "%s: wrong answer: %s\n", group.name, name);
    group.reported++, group.wrong += !r->correct;
}

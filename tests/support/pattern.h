/* Operands of millions of elements whose references are cheap and exact: a short run of small whole
 * numbers, repeated. The period is prime, so that an index that is off by a block or a chunk gives
 * a different value. */
#ifndef TESTS_SUPPORT_PATTERN_H
#define TESTS_SUPPORT_PATTERN_H

#include "support/number.h"
#include "support/views.h"

enum { PERIOD = 251, SLOTS = 3 };

typedef struct {
    number_type type;
    int64_t n;
    exact period[PERIOD];
} pattern;

/* Each part is 1, 2, -1 or -2. */
pattern *random_pattern(number_type type, int64_t n);
pattern *constant_pattern(number_type type, int64_t n, exact value);

static inline exact element_of(const pattern *p, int64_t i) { return p->period[i % PERIOD]; }

/* The elements at first, first + step, ... */
typedef struct {
    const pattern *of;
    int64_t first, step;
} pattern_slice;

exact slice_dot(pattern_slice x, pattern_slice y, int64_t n, bool conjugate_y);

/* On the device between guards, `offset` elements past an aligned address. It replaces what the
 * slot held. */
void *place_pattern(int32_t slot, const pattern *p, int64_t offset);
void set_element(number_type type, void *device, int64_t i, exact value);

/* Checks the guards, and gives a copy of the slot's elements that lasts until the next use of any
 * slot. */
#define fetch_slot(slot) fetch_slot_at(HERE, slot)
const void *fetch_slot_at(source_line where, int32_t slot);

#define expect_pattern(slot, wanted) expect_pattern_at(HERE, slot, wanted)
void expect_pattern_at(source_line where, int32_t slot, const pattern *wanted);

/* Equal, or both NaN. */
#define expect_element(type, host, i, wanted) expect_element_at(HERE, type, host, i, wanted)
void expect_element_at(source_line where, number_type type, const void *host, int64_t i,
                       exact wanted);

#define FOR_EACH_TYPE(type) for (number_type type = TYPE_S; type <= TYPE_Z; type++)
static inline char letter_of(number_type type) { return "SDCZ"[type]; }
static inline number_type real_type_of(number_type type) {
    return type == TYPE_S || type == TYPE_C ? TYPE_S : TYPE_D;
}

/* Makes a call on `ctx` that must succeed, with T as the element type and R as its parts' type. */
#define TYPED(type, ctx, call)                                                                     \
    switch (type) {                                                                                \
    case TYPE_S: TYPED_AS(float, float, ctx, call) break;                                          \
    case TYPE_D: TYPED_AS(double, double, ctx, call) break;                                        \
    case TYPE_C: TYPED_AS(float _Complex, float, ctx, call) break;                                 \
    default: TYPED_AS(double _Complex, double, ctx, call) break;                                   \
    }
#define TYPED_AS(element, real, ctx, call)                                                         \
    {                                                                                              \
        typedef element T;                                                                         \
        __attribute__((unused)) typedef real R;                                                    \
        expect_success_on(ctx, call);                                                              \
    }

#endif

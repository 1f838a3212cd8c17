/* The context's lock: a recursive mutex. POSIX has one, but strict ISO C modes hide its
 * declaration. This one also takes an uncontended lock with one atomic instruction and no library
 * call, which matters for small calls. */
#ifndef TGBLAS_CONTEXT_LOCK_H
#define TGBLAS_CONTEXT_LOCK_H

#include "../types/platform.h"

typedef struct {
    uintptr_t owner; /* the thread that holds the lock, or 0; atomic */
    int32_t waiters; /* atomic */
    int32_t depth;
    tgblas_monitor monitor; /* where the waiters sleep */
} tgblas_mutex;

/* *m must be zeroed first. */
static inline void tgblas_init_mutex(tgblas_mutex *m) { tgblas_init_monitor(&m->monitor); }

static inline void tgblas_destroy_mutex(tgblas_mutex *m) { tgblas_destroy_monitor(&m->monitor); }

/* Takes the lock if it is free. Returns whether the thread `self` holds it now. */
static inline bool tgblas_try_lock(tgblas_mutex *m, uintptr_t self) {
    uintptr_t owner = 0;
    return TGBLAS_ATOMIC_COMPARE_EXCHANGE(&m->owner, &owner, self) || owner == self;
}

/* A waiter counts itself and then tries the lock; the owner releases the lock and then reads the
 * count. So at least one of them sees the other, and no wake-up is lost. */
TGBLAS_COLD void tgblas_wait_for_lock(tgblas_mutex *m, uintptr_t self) {
    tgblas_enter_monitor(&m->monitor);
    (void)TGBLAS_ATOMIC_FETCH_ADD(&m->waiters, 1);
    while (!tgblas_try_lock(m, self)) tgblas_monitor_wait(&m->monitor);
    (void)TGBLAS_ATOMIC_FETCH_ADD(&m->waiters, -1);
    tgblas_leave_monitor(&m->monitor);
}

TGBLAS_COLD void tgblas_wake_a_waiter(tgblas_mutex *m) {
    tgblas_enter_monitor(&m->monitor);
    tgblas_monitor_notify_one(&m->monitor);
    tgblas_leave_monitor(&m->monitor);
}

static inline void tgblas_lock(tgblas_mutex *m) {
    const uintptr_t self = tgblas_thread_id();
    if (!tgblas_try_lock(m, self)) tgblas_wait_for_lock(m, self);
    m->depth++;
}

static inline void tgblas_unlock(tgblas_mutex *m) {
    if (--m->depth) return;
    TGBLAS_ATOMIC_STORE(&m->owner, 0);
    if (TGBLAS_ATOMIC_LOAD(&m->waiters)) tgblas_wake_a_waiter(m);
}

#endif

/* The context's lock: a recursive mutex. POSIX has one, but strict ISO C modes hide its
 * declaration. This one also takes an uncontended lock with one atomic instruction and no library
 * call, which matters for small calls. */
#ifndef TGBLAS_CONTEXT_LOCK_H
#define TGBLAS_CONTEXT_LOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "../types/linkage.h"

typedef struct {
    uintptr_t owner; /* the thread that holds the lock, or 0; atomic */
    int32_t waiters; /* atomic */
    int32_t depth;
    pthread_mutex_t for_waiting;
    pthread_cond_t released;
} tgblas_mutex;

/* *m must be zeroed first. */
static inline void tgblas_init_mutex(tgblas_mutex *m) {
    (void)pthread_mutex_init(&m->for_waiting, NULL);
    (void)pthread_cond_init(&m->released, NULL);
}

static inline void tgblas_destroy_mutex(tgblas_mutex *m) {
    (void)pthread_cond_destroy(&m->released);
    (void)pthread_mutex_destroy(&m->for_waiting);
}

/* Takes the lock if it is free. Returns whether the thread `self` holds it now. */
static inline bool tgblas_try_lock(tgblas_mutex *m, uintptr_t self) {
    uintptr_t owner = 0;
    return __atomic_compare_exchange_n(&m->owner, &owner, self, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST) ||
           owner == self;
}

/* A waiter counts itself and then tries the lock; the owner releases the lock and then reads the
 * count. So at least one of them sees the other, and no wake-up is lost. */
TGBLAS_COLD void tgblas_wait_for_lock(tgblas_mutex *m, uintptr_t self) {
    (void)pthread_mutex_lock(&m->for_waiting);
    (void)__atomic_add_fetch(&m->waiters, 1, __ATOMIC_SEQ_CST);
    while (!tgblas_try_lock(m, self)) (void)pthread_cond_wait(&m->released, &m->for_waiting);
    (void)__atomic_sub_fetch(&m->waiters, 1, __ATOMIC_SEQ_CST);
    (void)pthread_mutex_unlock(&m->for_waiting);
}

TGBLAS_COLD void tgblas_wake_a_waiter(tgblas_mutex *m) {
    (void)pthread_mutex_lock(&m->for_waiting);
    (void)pthread_cond_signal(&m->released);
    (void)pthread_mutex_unlock(&m->for_waiting);
}

static inline void tgblas_lock(tgblas_mutex *m) {
    const uintptr_t self = (uintptr_t)pthread_self();
    if (!tgblas_try_lock(m, self)) tgblas_wait_for_lock(m, self);
    m->depth++;
}

static inline void tgblas_unlock(tgblas_mutex *m) {
    if (--m->depth) return;
    __atomic_store_n(&m->owner, 0, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&m->waiters, __ATOMIC_SEQ_CST)) tgblas_wake_a_waiter(m);
}

#endif

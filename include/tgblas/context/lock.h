/* A recursive mutex. POSIX has one, but strict ISO C modes hide its declaration. */
#ifndef TGBLAS_CONTEXT_LOCK_H
#define TGBLAS_CONTEXT_LOCK_H

#include <pthread.h>
#include <stdint.h>

typedef struct {
    pthread_mutex_t mutex;
    uintptr_t owner; /* the thread that holds the mutex, or 0; other threads read this */
    int64_t depth;
} tgblas_mutex;

static inline void tgblas_lock(tgblas_mutex *m) {
    const uintptr_t self = (uintptr_t)pthread_self();
    if (__atomic_load_n(&m->owner, __ATOMIC_RELAXED) != self) {
        (void)pthread_mutex_lock(&m->mutex);
        __atomic_store_n(&m->owner, self, __ATOMIC_RELAXED);
    }
    m->depth++;
}

static inline void tgblas_unlock(tgblas_mutex *m) {
    if (--m->depth) return;
    __atomic_store_n(&m->owner, 0, __ATOMIC_RELAXED);
    (void)pthread_mutex_unlock(&m->mutex);
}

#endif

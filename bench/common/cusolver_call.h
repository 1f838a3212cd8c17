/* Calls cuSOLVER by hand, for any of the four element types. A failure ends the program. */
#ifndef BENCH_CUSOLVER_CALL_H
#define BENCH_CUSOLVER_CALL_H

#include <cusolverDn.h>

#include "problem.h"

/* Calls the routine for the `type` in scope. Arrays are passed as void pointers. */
#define CALL_TYPED(prefix, plain, hermitian, ...)                                                  \
    require(!(type == FLOAT    ? prefix##S##plain(__VA_ARGS__)                                     \
              : type == DOUBLE ? prefix##D##plain(__VA_ARGS__)                                     \
              : type == CFLOAT ? prefix##C##hermitian(__VA_ARGS__)                                 \
                               : prefix##Z##hermitian(__VA_ARGS__)),                               \
            #prefix " " #plain)
#define DENSE(name, ...) CALL_TYPED(cusolverDn, name, name, __VA_ARGS__)

#endif

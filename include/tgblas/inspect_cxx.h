/* The untyped pointers of inspect.h for C++, where void * does not convert by itself. */
#ifndef TGBLAS_INSPECT_CXX_H
#define TGBLAS_INSPECT_CXX_H

template <class Void> struct tgblas_untyped {
    Void *address;
    tgblas_untyped(Void *pointer = nullptr) : address(pointer) {}
    template <class T> operator T *() const { return static_cast<T *>(address); }
};
using tgblas_in = tgblas_untyped<const void>;
using tgblas_out = tgblas_untyped<void>;

#endif

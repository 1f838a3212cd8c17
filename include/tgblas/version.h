/* The version of tgblas. */
#ifndef TGBLAS_VERSION_H
#define TGBLAS_VERSION_H

#define TGBLAS_VERSION_MAJOR 0
#define TGBLAS_VERSION_MINOR 3
#define TGBLAS_VERSION_PATCH 0

#endif

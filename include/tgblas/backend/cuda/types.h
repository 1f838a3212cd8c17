/* The CUDA back end's type for a recorded graph; see capture.h. */
#ifndef TGBLAS_BACKEND_CUDA_TYPES_H
#define TGBLAS_BACKEND_CUDA_TYPES_H

#include <cuda_runtime_api.h>

/* A replay launches this, and does not run the user's callback again. */
typedef cudaGraphExec_t tgblas_recording;
#define TGBLAS_REPLAY_RERUNS_CALLBACK 0

#endif

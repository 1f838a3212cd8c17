/* The same test, compiled as C++. */
#include "fast_math.c" // NOLINT(bugprone-suspicious-include)

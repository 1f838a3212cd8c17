#include "fast_math.c" // NOLINT(bugprone-suspicious-include)

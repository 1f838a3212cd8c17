#include "flags.c" // NOLINT(bugprone-suspicious-include)

#!/usr/bin/env bash
# is_small.sh ARCHIVE: the objects in it have at most 8 KB of code between them.
set -euo pipefail
bytes=$(size --totals "$1" | awk 'END { print $1 }')
echo "$bytes bytes of code"
((bytes > 0 && bytes <= 8000))

#!/usr/bin/env bash
# The template project, with a copy of tgblas in its subprojects folder.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

copy_template
copy_tgblas app/subprojects/tgblas
check_template

# Only the library that is used was compiled, and changing a source does not compile it again.
[[ $(find build -name '*.a' | wc -l) == 1 ]]
touch app/distance.c
[[ $(ninja -C build -n | grep -c Compiling) == 1 ]]

# The parent gains no tests and no installed files.
[[ $(meson introspect build --tests | grep -o '"cmd"' | wc -l) == 1 ]]
meson install -C build --destdir "$scratch/staged"
[[ $(find staged -type f -printf %f) == app ]]

# Unless it asks for them.
meson configure build -Dtgblas:install=enabled
meson install -C build --destdir "$scratch/staged"
[[ -f staged/usr/local/include/tgblas.h ]]

# With its back end off, a dependency is missing: the other one never stands in.
if setup_template "-Dtgblas:$backend=disabled" refused >log; then exit 1; fi
grep 'ERROR: .*tgblas' log

#!/usr/bin/env bash
# The template project, with a copy of tgblas in its subprojects folder.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

copy_template
copy_tgblas app/subprojects/tgblas
check_template

# The parent gains no targets, no tests and no installed files.
[[ $(meson introspect build --targets | grep -o '"defined_in"' | wc -l) == 1 ]]
[[ $(meson introspect build --tests) == '[]' ]]
meson install -C build --destdir "$scratch/staged"
[[ $(find staged -type f -printf %f) == app ]]

# Unless it asks for them.
meson configure build -Dtgblas:install=enabled
meson install -C build --destdir "$scratch/staged"
[[ -f staged/usr/local/include/tgblas.h ]]

# With its back end off, a dependency is missing: the other one never stands in.
if setup_template "-Dtgblas:$backend=disabled" refused >log; then exit 1; fi
grep 'ERROR: .*tgblas' log

#!/usr/bin/env bash
# The template project, with the archive that `meson dist` makes.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

commit_tgblas upstream
meson setup -D{tests,examples,bench}=disabled release upstream
meson dist -C release --no-tests --formats gztar
archive=$(basename release/meson-dist/*.tar.gz)

copy_template
mkdir app/subprojects/packagefiles
cp "release/meson-dist/$archive" app/subprojects/packagefiles
cat >app/subprojects/tgblas.wrap <<WRAP
[wrap-file]
directory = ${archive%.tar.gz}
source_filename = $archive

[provide]
dependency_names = tgblas-static, tgblas-host-static
WRAP
rm -rf upstream release
check_template

#!/usr/bin/env bash
# The template project, with a local repository's URL in its wrap file.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

commit_tgblas upstream
copy_template
sed -i "s|^url = .*|url = file://$scratch/upstream|" app/subprojects/tgblas.wrap
check_template

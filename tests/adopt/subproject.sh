#!/usr/bin/env bash
# subproject.sh BACKEND CHECKOUT builds the first example in a project outside the checkout, with
# tgblas as its subproject.
set -euxo pipefail
backend=$1 checkout=$2
declare -A dependency=([cuda]=tgblas [host]=tgblas-host)
declare -A library=([cuda]=libcublas [host]=libopenblas)

app=$(mktemp -d)
trap 'rm -rf "$app"' EXIT
cd "$app"
cp "$checkout"/tests/adopt/app/* "$checkout/examples/first.c" .
mkdir -p subprojects/tgblas
cp -r "$checkout"/{meson.build,meson_options.txt,include,scripts,tests,examples,bench} subprojects/tgblas

# With its back end off, a dependency is missing: the other one never stands in.
if meson setup refused "-Ddependency=${dependency[$backend]}" "-Dtgblas:$backend=disabled" >log; then
    exit 1
fi
grep "ERROR: .*${dependency[$backend]}" log

meson setup build "-Ddependency=${dependency[$backend]}"
meson introspect build --targets >targets.json
[[ $(grep -o '"defined_in"' targets.json | wc -l) == 1 ]]
[[ $(meson introspect build --tests) == '[]' ]]

ninja -C build
ldd build/app | grep "${library[$backend]}.* => /"
[[ $backend == cuda ]] || build/app

#!/usr/bin/env bash
# toolkit_elsewhere.sh SOURCE CPU INCLUDE LIBDIR... lays the toolkit out as conda does, in a new
# folder, and checks that Meson takes its headers and libraries from there.
set -euo pipefail
source=$1 cpu=$2 include=$3
shift 3
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

prefix=$root/targets/$cpu-linux
mkdir -p "$prefix"
ln -s "$include" "$prefix/include"
for folder in "$@"; do
    if [[ -e $folder/libcublas.so ]]; then ln -sfn "$folder" "$prefix/lib"; fi
done

env -u CUDA_PATH -u CUDA_HOME CONDA_PREFIX="$root" meson setup "$root/build" "$source" \
    -Dcuda=enabled -Dhost=disabled -Dtests=disabled -Dexamples=disabled -Dbench=disabled
for wanted in "-isystem$prefix/include" "$prefix/lib/libcublas.so"; do
    grep -qF -- "$wanted" "$root/build/build.ninja" || {
        echo "the build does not use $wanted" >&2
        exit 1
    }
done

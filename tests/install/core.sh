#!/usr/bin/env bash
# On a toolkit without NVRTC and cuBLASLt, tgblas-core is found in every way, and tgblas in none.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

# libcublasLt.so.N stays, since cuBLAS itself loads it.
export CUDA_PATH=$scratch/cuda
mirror "$CUDA_INCLUDE" cuda/include 'nvrtc\.h|cublasLt\.h'
mirror "$(cuda_libdir)" cuda/lib64 'libnvrtc.*|libcublasLt(\.so|_static\.a)'

# The real toolkit may be in the compiler's own folders too, so it is given copies without it.
compiler="$CC -nostdinc"
for folder in $(LC_ALL=C $CC -E -v -xc /dev/null 2>&1 | sed -n '/^#include </,/^End/s/^ //p'); do
    copy=$(mktemp -d -p "$scratch")
    mirror "$folder" "$copy" 'nvrtc\.h|cublas.*'
    compiler+=" -idirafter $copy"
done
printf '#!/bin/sh\nexec %s "$@"\n' "$compiler" >compiler
chmod +x compiler
export CC=$scratch/compiler
unset CPATH C_INCLUDE_PATH LIBRARY_PATH CFLAGS CPPFLAGS LDFLAGS

# says_why LOG
says_why() {
    grep "tgblas needs NVRTC and cuBLASLt, but the toolkit in $CUDA_PATH lacks" "$1" |
        grep -F 'lacks cublasLt.h, nvrtc.h, libnvrtc.so.'
}

# The linker's own folders cannot be hidden, so the link commands are read as well as run.
check_build() {
    ninja -C "$1"
    check_program "$1/app"
    if ninja -C "$1" -t commands | grep -E '(-l|/lib)(nvrtc|cublasLt|cusolver|m)\b'; then exit 1; fi
}

# ask_for DEPENDENCY: makes it the one that the project in app/ uses.
ask_for() {
    cat >app/meson.build <<MESON
project('app', 'c')
executable('app', 'main.c', dependencies: dependency('$1', default_options: ['cuda=enabled']))
MESON
}

copy_tgblas app/subprojects/tgblas
sed 's|<tgblas.h>|<tgblas/core.h>|' "$checkout/tests/compile/link_lines/link_context.c" >app/main.c
sed -n '/^\[wrap-git\]/,/^dependency_names/p' "$checkout/docs/install.md" >app/subprojects/tgblas.wrap

ask_for tgblas
if meson setup --force-fallback-for=tgblas refused app >log; then exit 1; fi
says_why log
grep "ERROR: Dependency 'tgblas' is required but not found" log

ask_for tgblas-core
meson setup --force-fallback-for=tgblas --fatal-meson-warnings as-subproject app
check_build as-subproject

mv app/subprojects/tgblas upstream
if meson setup -Dcuda=enabled demanded upstream >log; then exit 1; fi
says_why log
meson setup "--prefix=$scratch/prefix" --libdir=lib -Dhost=disabled release upstream >log
says_why log
meson install -C release --no-rebuild --quiet
rm -r upstream app/subprojects

export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
[[ $(ls "$PKG_CONFIG_PATH") == tgblas-core.pc ]]
flags=$(pkg-config --cflags --libs tgblas-core)
# shellcheck disable=SC2086
"$CC" app/main.c $flags -o with-pkg-config
check_program ./with-pkg-config

meson setup with-meson app
check_build with-meson

cp "$checkout/tests/install/cmake/CMakeLists.txt" app
cmake -S app -B with-cmake -G Ninja "-DCMAKE_PREFIX_PATH=$scratch/prefix" \
    -DWANTED=tgblas::core -DABSENT=tgblas::tgblas
check_build with-cmake

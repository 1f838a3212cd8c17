#!/usr/bin/env bash
# Only programs that solve load cuSOLVER, and they build without it where a part of it is missing.
# layouts.sh and pkg_config.sh show that each way of building passes it on.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

export CUDA_PATH=$scratch/cuda PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
mirror "$CUDA_INCLUDE" cuda/include ''
mirror "$(cuda_libdir)" cuda/lib64 ''

install_tgblas() {
    rm -rf prefix release
    meson setup "--prefix=$scratch/prefix" --libdir=lib -Dcuda=enabled \
        -D{tests,examples,bench,host}=disabled release "$checkout" >log
    meson install -C release --no-rebuild --quiet
}

# build EXAMPLE: as ./app
build() {
    flags=$(pkg-config --cflags --libs tgblas)
    # shellcheck disable=SC2086
    cc -Wl,--as-needed "$checkout/examples/$1" $flags -o app
    check_program ./app
}

# no_cusolver_in FILE...
no_cusolver_in() {
    cat "$@" >text
    if grep -E 'TGBLAS_CUSOLVER|(-l|lib)cusolver' text; then exit 1; fi
}

left_out() {
    install_tgblas
    grep -E 'cuSOLVER *: NO' log
    no_cusolver_in prefix/lib/{pkgconfig/tgblas.pc,cmake/tgblas/target-cuda.cmake}
}

install_tgblas
no_cusolver_in prefix/lib/{pkgconfig/tgblas-core.pc,cmake/tgblas/target-core.cmake}
build small_systems.c
uses_cusolver app
build first_checked.c
if uses_cusolver app; then exit 1; fi

# The loader's cache may know the real nvJitLink, so this cuSOLVER needs one of another name.
solver=$(echo cuda/lib64/libcusolver.so.??)
rm cuda/lib64/libcusolver.so*
cc -shared -xc /dev/null -o libabsent.so
cc -shared -Wl,--no-as-needed -L. -labsent -o "$solver"
rm libabsent.so
left_out
grep 'libabsent.so => not found' log

rm "$solver"
left_out

rm cuda/include/cusolver*
left_out
build small_systems.c
if uses_cusolver app; then exit 1; fi

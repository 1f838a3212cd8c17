#!/usr/bin/env bash
# Each reader of tgblas.pc links the toolkit that was installed, with or without plain .so names,
# while LIBRARY_PATH names another first.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

libdir=$(cuda_libdir)
mirror "$libdir" plain/lib64 'stubs'
mirror "$libdir" versioned/lib64 'stubs|.*\.(so|a)'

# No link succeeds with a library of the other toolkit.
mkdir other
for file in "$libdir"/lib{cublas,cublasLt,cudart,nvrtc,cusolver}.so*; do
    echo 'INPUT(the-wrong-toolkit)' >"other/${file##*/}"
done

copy_header_only_template
sed -i "s/, 'distance.c'//" app/meson.build
rm app/distance.c
cp "$checkout/tests/install/pkg_config/CMakeLists.txt" app
cp "$checkout/tests/install/nvrtc.c" app/main.c

for layout in plain versioned; do
    toolkit=$scratch/$layout
    mirror "$CUDA_INCLUDE" "$toolkit/include" ''
    export LIBRARY_PATH=$scratch/other:$toolkit/lib64 PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
    rm -rf prefix release with-*
    CUDA_PATH=$toolkit meson setup "--prefix=$scratch/prefix" --libdir=lib \
        -D{tests,examples,bench,host}=disabled release "$checkout"
    meson install -C release --no-rebuild --quiet

    flags=$(pkg-config --cflags --libs tgblas)
    # shellcheck disable=SC2086
    cc app/main.c $flags -o with-cc
    check_packaged ./with-cc "$toolkit"

    meson setup --wrap-mode=nofallback with-meson app
    meson compile -C with-meson
    check_packaged with-meson/app "$toolkit"

    # Some compilers keep every library, which hides one that comes before the objects.
    LDFLAGS=-Wl,--as-needed cmake -S app -B with-cmake -G Ninja
    for program in imported ldflags libraries-and-other; do
        ninja -C with-cmake "$program"
        check_packaged "with-cmake/$program" "$toolkit"
    done
    if [[ $layout == plain ]]; then
        ninja -C with-cmake libraries
        check_program with-cmake/libraries
    fi
done

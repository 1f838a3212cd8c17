#!/usr/bin/env bash
# Toolkits laid out as pip and the HPC SDK do, in each way of building, while LIBRARY_PATH names
# another toolkit.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

libdir=$(cuda_libdir)
mirror "$libdir" other 'stubs'

# part PREFIX LIBDIR HEADERS LIBRARIES: what matches the two patterns, without plain .so names.
part() {
    mkdir -p "$1"/{include,"$2"}
    find "$CUDA_INCLUDE/" -mindepth 1 -maxdepth 1 -regextype posix-extended -regex ".*/($3)" \
        -exec ln -s -t "$1/include" {} +
    find "$libdir/" -maxdepth 1 -regextype posix-extended -regex ".*/lib($4)\.so\..*" \
        -exec ln -s -t "$1/$2" {} +
}

solver='cusolver|cusparse|nvJitLink'

part wheels13/nvidia/cu13 lib '[^/]+' "cublas.*|cudart|nvrtc.*|$solver"

part wheels12/nvidia/cublas lib 'cublas.*' 'cublas.*'
part wheels12/nvidia/cuda_nvrtc lib 'nvrtc\.h' 'nvrtc.*'
# The real wheel of cuSOLVER has a run path to each of the others that it needs.
part wheels12/nvidia/cusolver lib 'cusolver.*' "cublas.*|$solver"
part wheels12/nvidia/cuda_nvcc lib crt ''
part wheels12/nvidia/cuda_cccl lib nv ''
part wheels12/nvidia/cuda_runtime lib '' cudart
mirror "$CUDA_INCLUDE" wheels12/nvidia/cuda_runtime/include 'cublas.*|cusolver.*|nvrtc\.h|crt|nv'

part sdk/math_libs/1.2 lib64 'cublas.*|cusolver.*' "cublas.*|$solver"
part sdk/cuda/1.2 lib64 '' 'cudart|nvrtc.*'
mirror "$CUDA_INCLUDE" sdk/cuda/1.2/include 'cublas.*|cusolver.*'
ln -s 1.2/{include,lib64} sdk/cuda
ln -s 1.2/{include,lib64} sdk/math_libs

copy_header_only_template
sed -i "s/, 'distance.c'//" app/meson.build
rm app/distance.c
copy_tgblas app/subprojects/tgblas
cp "$checkout"/tests/install/{nvrtc.c,cmake/CMakeLists.txt} app
mv app/nvrtc.c app/main.c

# pkgconf drops the -L of a folder that LIBRARY_PATH names, even after another.
export LIBRARY_PATH=$scratch/other:$scratch/sdk/math_libs/1.2/lib64:$scratch/sdk/cuda/1.2/lib64

# check_meson FOLDER: the program in that build folder, before and after it is installed.
check_meson() {
    meson install -C "$1" --quiet --destdir staged
    check_packaged "$1/app" "$toolkit"
    check_packaged "$1/staged$scratch/prefix/bin/app" "$toolkit"
}

for root in wheels13/nvidia/cu13 wheels12/nvidia sdk/cuda sdk/cuda/1.2/; do
    toolkit=$scratch/${root%%/*}
    rm -rf as-subproject
    CUDA_PATH=$scratch/$root setup_template "--prefix=$scratch/prefix" --libdir=lib \
        -Dtgblas:install=enabled as-subproject
    check_meson as-subproject
done

# What the last of those installs. It has several folders, and no plain .so names.
meson install -C as-subproject --quiet
export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
flags=$(pkg-config --cflags --libs tgblas)
# shellcheck disable=SC2086
cc app/main.c $flags -o with-pkg-config
check_packaged ./with-pkg-config "$toolkit"

meson setup --wrap-mode=nofallback "--prefix=$scratch/prefix" with-meson app
check_meson with-meson

cmake -S app -B with-cmake -G Ninja "-DCMAKE_PREFIX_PATH=$scratch/prefix" \
    "-DCMAKE_INSTALL_PREFIX=$scratch/staged" -DWANTED=tgblas::tgblas -DABSENT=none
ninja -C with-cmake install
check_packaged with-cmake/app "$toolkit"
check_packaged staged/bin/app "$toolkit"

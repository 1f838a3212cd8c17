#!/usr/bin/env bash
# The distributed example through pkg-config, CMake and a subproject.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

declare -A names=([cuda]=mp [host]=mp-host)
declare -A others=([cuda]=host [host]=cuda)
name=${names[$backend]}

check_example() {
    case $backend in
    host) [[ $(mpirun --oversubscribe --allow-run-as-root -n 2 "$1" 9) == 'S S is the 9 x 9 identity' ]] ;;
    cuda) [[ $(readelf --dynamic "$1") == *'[libcublas.so.'*'[libcublasmp.so.0]'* ]] ;;
    *) false ;;
    esac
}

copy_tgblas app/subprojects/tgblas
cp "$checkout/examples/several_machines.c" app/main.c
meson setup "--prefix=$scratch/prefix" --libdir=lib -D{tests,examples,bench,"${others[$backend]}"}=disabled \
    release app/subprojects/tgblas
meson install -C release --no-rebuild --quiet

flags=$(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs "tgblas-$name")
# shellcheck disable=SC2086
cc app/main.c $flags -o with-pkg-config
check_example ./with-pkg-config

cp "$checkout/tests/install/cmake/CMakeLists.txt" app
cmake -S app -B with-cmake -G Ninja "-DCMAKE_PREFIX_PATH=$scratch/prefix" "-DWANTED=tgblas::$name" \
    "-DABSENT=tgblas::${names[${others[$backend]}]}"
cmake --build with-cmake
check_example with-cmake/app

cat >app/meson.build <<END
project('app', 'c')
executable('app', 'main.c', dependencies: dependency('tgblas-$name', fallback: 'tgblas'))
END
meson setup --force-fallback-for=tgblas with-meson app
meson compile -C with-meson
check_example with-meson/app

#!/usr/bin/env bash
# `meson install` of one back end, and then pkg-config, Meson and CMake.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

declare -A packages=([cuda]=tgblas [host]=tgblas-host)
declare -A targets=([cuda]=tgblas::tgblas [host]=tgblas::host)
declare -A static=([cuda]=tgblas::static [host]=tgblas::host-static)
declare -A files=([cuda]='tgblas-core.pc tgblas.pc' [host]=tgblas-host.pc)
[[ $HAS_MP == false ]] ||
    files=([cuda]='tgblas-core.pc tgblas-mp.pc tgblas.pc' [host]='tgblas-host.pc tgblas-mp-host.pc')
declare -A others=([cuda]=host [host]=cuda)
other=${others[$backend]}
prefix=$scratch/prefix

copy_tgblas upstream
meson setup "--prefix=$prefix" --libdir=lib -D{tests,examples,bench,"$other"}=disabled release upstream
meson install -C release --quiet
diff -r upstream/include "$prefix/include"
rm -rf upstream release
copy_header_only_template

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
[[ $(find "$PKG_CONFIG_PATH" -type f -printf '%f\n' | LC_ALL=C sort | xargs) == "${files[$backend]}" ]]
flags=$(pkg-config --cflags --libs "${packages[$backend]}")
# shellcheck disable=SC2086
cc app/*.c $flags -o with-pkg-config
check_program ./with-pkg-config

meson setup --wrap-mode=nofallback "-Dblas=$backend" with-meson app
meson compile -C with-meson
check_program with-meson/app

cp "$checkout/tests/install/cmake/CMakeLists.txt" app
cmake -S app -B with-cmake -G Ninja "-DCMAKE_PREFIX_PATH=$prefix" \
    "-DWANTED=${targets[$backend]}" "-DABSENT=${targets[$other]}"
cmake --build with-cmake
check_program with-cmake/app
[[ -z $(find with-cmake -name '*.a') ]]

cmake -S app -B with-static -G Ninja "-DCMAKE_PREFIX_PATH=$prefix" \
    "-DWANTED=${static[$backend]}" "-DABSENT=${static[$other]}"
cmake --build with-static
check_program with-static/app

# A target asks for the standard of each language that is enabled, however late, and of no other,
# which CMake before 3.22 would refuse.
grep -E 'FEATURES=(/c_std_11)+/( |$)' with-cmake/build.ninja
echo 'enable_language(CXX)' >>app/CMakeLists.txt
cmake with-cmake
grep -E 'FEATURES=.*/cxx_std_17/' with-cmake/build.ninja

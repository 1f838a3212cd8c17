#!/usr/bin/env bash
# CMake takes tgblas in from its source, with no Meson: by FetchContent and by add_subdirectory.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

declare -A headers=([cuda]=tgblas::tgblas [host]=tgblas::host)
declare -A static=([cuda]=tgblas::static [host]=tgblas::host-static)
declare -A mp=([cuda]=tgblas::mp [host]=tgblas::mp-host)
if [[ $backend == cuda ]]; then
    [[ -x $CUDA_ROOT/bin/nvcc ]] || { echo "CMake finds only a toolkit that has nvcc"; exit 77; }
    export CUDAToolkit_ROOT=$CUDA_ROOT
fi

# The manual's own CMakeLists.txt, on the template's sources.
commit_tgblas upstream
copy_template
sed -n '/^cmake_minimum_required/,/^add_test/p' "$checkout/docs/install.md" |
    sed "s|GIT_REPOSITORY [^ ]*|GIT_REPOSITORY file://$scratch/upstream|; s|tgblas::static|${static[$backend]}|" >app/CMakeLists.txt
cmake -S app -B fetched -G Ninja
cmake --build fetched
check_program fetched/app
[[ $backend == cuda ]] || ctest --test-dir fetched --no-tests=error

# Changing a source does not compile the library again.
touch app/distance.c
[[ $(ninja -C fetched -n | grep -c Building) == 1 ]]

# A C++ project that asks for an old standard, and uses only the headers.
mkdir nested
mv upstream nested/tgblas
cp "$checkout/tests/install/nvrtc.c" nested
cp "$checkout/examples/several_machines.c" nested
cat >nested/main.cpp <<'END'
#include "../app/distance.c"
int main() { return blas_destroy(blas_create(nullptr)) || puts(TGBLAS_BACKEND) < 0; }
END
cat >nested/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(app CXX)
set(CMAKE_CXX_STANDARD 11)
add_subdirectory(tgblas)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE ${headers[$backend]})
add_library(exported STATIC EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(exported PRIVATE \$<BUILD_INTERFACE:${static[$backend]}>)
install(TARGETS exported EXPORT exports)
install(EXPORT exports DESTINATION lib/cmake)
END
cmake -S nested -B added -G Ninja
cmake --build added
check_program added/app host
[[ -z $(find added -name '*.a') ]]
# If it were used, the library would have the project's own compiler.
grep -E 'tgblas\.c\.o: CXX_COMPILER' added/build.ninja

# add_program NAME TARGET: builds nested/NAME.c too.
add_program() {
    printf '%s\n' 'enable_language(C)' "add_executable($1 $1.c)" "target_link_libraries($1 PRIVATE $2)" \
        >>nested/CMakeLists.txt
    ninja -C added
}
if [[ $backend == cuda ]]; then
    add_program nvrtc tgblas::tgblas
    check_packaged added/nvrtc "$CUDA_ROOT"
    [[ $(ninja -C added -t commands) != *libcuda.so* ]]
fi
if [[ $HAS_MP == true ]]; then
    add_program several_machines "${mp[$backend]}"
    [[ $(readelf --dynamic added/several_machines) == *'[libmpi.so.'* ]]
fi

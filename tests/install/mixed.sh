#!/usr/bin/env bash
# A part for the host back end shares a program with one for CUDA, or with one for another version.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

sources=$checkout/tests/install/mixed
host=(-DPART=host -DTGBLAS_HOST "-I$checkout/include")
read -ra libraries <<<"$(pkg-config --libs openblas) -lm -pthread"
if [[ $backend == cuda ]]; then
    other=(-DPART=other "-I$checkout/include" "-I$CUDA_INCLUDE")
    libraries+=("-L$(cuda_libdir)" "-Wl,-rpath,$(cuda_libdir)" -lcublas -lcublasLt -lcudart -lnvrtc)
else
    cp -r "$checkout/include" next
    sed -i 's/\(TGBLAS_VERSION_MINOR\) .*/\1 99/' next/tgblas/version.h
    other=(-DPART=other -DTGBLAS_HOST -Inext)
fi
$CC -c "-DOTHER_IS_ON_HOST=$([[ $backend == host ]] && echo 1 || echo 0)" "$sources/main.c"

$CC -c "${host[@]}" "$sources/part.c" -o host.o
$CC -c "${other[@]}" "$sources/part.c" -o other.o
$CC main.o host.o other.o "${libraries[@]}"
./a.out

# Each shared library must call its own copy of tgblas.
$CC -shared -fPIC -DTGBLAS_IMPLEMENTATION "${host[@]}" "$sources/part.c" -o libhost.so
$CC -shared -fPIC -DTGBLAS_IMPLEMENTATION "${other[@]}" "$sources/part.c" -o libother.so
$CC main.o -L. "-Wl,-rpath,$scratch" -lhost -lother -Wl,--no-as-needed "${libraries[@]}"
./a.out

# A file cannot be linked to the other's copy.
$CC -c -DTGBLAS_EXTERN "${other[@]}" "$sources/part.c" -o other.o
if $CC main.o other.o -L. -lhost "${libraries[@]}" 2>errors; then exit 1; fi
grep -q 'undefined reference to .tgblas_resize_' errors

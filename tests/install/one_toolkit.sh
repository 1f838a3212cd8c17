#!/usr/bin/env bash
# Nothing stands in for the toolkit that is named, or for a part of it.
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

# refused MESSAGE OPTION...
refused() {
    if meson setup -D{tests,examples,bench}=disabled "${@:2}" build "$checkout" >log; then exit 1; fi
    grep "ERROR: .*$1" log
}

mirror "$CUDA_INCLUDE" good/include ''
mirror "$(cuda_libdir)" good/lib64 ''
unset CUDA_PATH CUDA_HOME
export CONDA_PREFIX=$scratch/good LIBRARY_PATH=$scratch/good/lib64

CUDA_PATH=$scratch/typo CUDA_HOME=$scratch/good refused "CUDA_PATH is $scratch/typo"
CUDA_HOME=$scratch/typo refused "CUDA_HOME is $scratch/typo"

# The headers of one version, beside the cuBLAS of another.
mirror "$scratch"/good/include mixed/include ''
mirror "$scratch"/good/lib64 mixed/lib64 'libcublas\.so\..*'
ln -s libcublas.so mixed/lib64/libcublas.so.11
CUDA_PATH=$scratch/mixed refused 'lacks libcublas\.so\.' -Dcuda=enabled

# A parent project is stopped only if it asks for CUDA.
copy_template
copy_tgblas app/subprojects/tgblas
export CUDA_PATH=$scratch/typo
if setup_template required >log; then exit 1; fi
grep "CUDA_PATH is $scratch/typo" log
echo "project('app', 'c')"$'\n'"subproject('tgblas')" >app/meson.build
meson setup not-required app

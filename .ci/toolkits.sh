# shellcheck shell=bash
# Fetches CUDA for .ci/run, which sources this file after scripts/common.sh. A folder in the cache
# gets its name only once it is complete.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tgblas

# install_wheels FOLDER REQUIREMENT...
install_wheels() {
    need python3-pip python3 -m pip --version
    install_missing
    python3 -m pip install --quiet --no-deps --no-compile --target "$1" "${@:2}"
}

# Debian 12 packages CUDA 11.8, which is too old, so the libraries come from NVIDIA's wheels.
install_toolkit() {
    export CUDA_PATH=$cache/cuda-13.0
    [[ ! -d $CUDA_PATH ]] || return 0
    say "installing cuBLAS, NVRTC and the CUDA runtime into $CUDA_PATH"
    local download=$cache/download
    rm -rf "$download"
    install_wheels "$download" 'nvidia-cublas==13.1.*' nvidia-cuda-{runtime,crt,cccl,nvrtc}'==13.0.*'
    for library in "$download"/nvidia/cu13/lib/*.so.13; do ln -sr "$library" "${library%.13}"; done
    mv "$download/nvidia/cu13" "$CUDA_PATH"
    rm -rf "$download"
}

# Sets `oldest_headers` to a folder with the headers of CUDA 12.0.
install_oldest_headers() {
    oldest_headers=$cache/cuda-12.0-include
    [[ ! -d $oldest_headers ]] || return 0
    say "installing the headers of CUDA 12.0 into $oldest_headers"
    local download=$cache/download
    rm -rf "$download"
    # cuda_fp16.h includes nv/target, which the 12.0 wheel of CCCL leaves out.
    install_wheels "$download" nvidia-{cublas,cuda-{runtime,nvrtc,nvcc}}-cu12'==12.0.*' \
        'nvidia-cuda-cccl-cu12==12.4.*'
    mkdir "$download/merged"
    cp -r "$download"/nvidia/*/include "$download/merged"
    mv "$download/merged/include" "$oldest_headers"
    rm -rf "$download"
}

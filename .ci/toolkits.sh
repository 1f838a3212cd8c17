# shellcheck shell=bash
# Fetches CUDA for .ci/run, which sources this file after scripts/common.sh. A folder in the cache
# gets its name only once it is complete, and one without cuSOLVER is replaced.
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
    [[ ! -f $CUDA_PATH/include/cusolverDn.h ]] || return 0
    say "installing cuBLAS, cuSOLVER, NVRTC and the CUDA runtime into $CUDA_PATH"
    local download=$cache/download
    rm -rf "$download" "$CUDA_PATH"
    install_wheels "$download" 'nvidia-cublas==13.1.*' nvidia-cuda-{runtime,crt,cccl,nvrtc}'==13.0.*' \
        'nvidia-cusolver==12.0.4.*' 'nvidia-cusparse==12.6.*' 'nvidia-nvjitlink==13.0.*'
    for library in "$download"/nvidia/cu13/lib/*.so.1[23]; do ln -sr "$library" "${library%.*}"; done
    mv "$download/nvidia/cu13" "$CUDA_PATH"
    rm -rf "$download"
}

# The newest cuBLASMp at the time when the cache is filled, and NCCL for it.
install_cublasmp() {
    local home=$cache/cublasmp download=$cache/download
    export CUBLASMP_HOME=$home/cublasmp/cu13 NCCL_HOME=$home/nccl
    [[ ! -d $home ]] || return 0
    say "installing cuBLASMp and NCCL into $home"
    rm -rf "$download"
    install_wheels "$download" 'nvidia-cublasmp-cu13>=0.12' nvidia-nccl-cu13
    mv "$download/nvidia" "$home"
    rm -rf "$download"
}

# Sets `python_linters` to a folder with ruff and mypy, in versions that do not change under us.
install_python_linters() {
    python_linters=$cache/ruff-0.17.8-mypy-2.5.0
    [[ ! -d $python_linters ]] || return 0
    need python3-pip python3 -m pip --version
    install_missing
    rm -rf "$cache/download"
    python3 -m pip install --quiet --target "$cache/download" ruff==0.17.8 mypy==2.5.0
    mv "$cache/download" "$python_linters"
}

# Sets `oldest_headers` to a folder with the headers of CUDA 12.0.
install_oldest_headers() {
    oldest_headers=$cache/cuda-12.0-include
    [[ ! -f $oldest_headers/cusolverDn.h ]] || return 0
    say "installing the headers of CUDA 12.0 into $oldest_headers"
    local download=$cache/download
    rm -rf "$download" "$oldest_headers"
    # cuda_fp16.h includes nv/target, which the 12.0 wheel of CCCL leaves out.
    install_wheels "$download" nvidia-{cublas,cuda-{runtime,nvrtc,nvcc}}-cu12'==12.0.*' \
        'nvidia-cuda-cccl-cu12==12.4.*' 'nvidia-cusolver-cu12==11.4.2.*'
    mkdir "$download/merged"
    cp -r "$download"/nvidia/*/include "$download/merged"
    mv "$download/merged/include" "$oldest_headers"
    rm -rf "$download"
}

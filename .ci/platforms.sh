# shellcheck shell=bash disable=SC2154
# The stage `platforms` of .ci/run, which sources this file after toolkits.sh. It builds
# tests/platforms for Windows and for aarch64, and runs it under Wine and QEMU.
mingw=x86_64-w64-mingw32
arm='aarch64-linux-gnu'

install_cross_tools() {
    need g++-mingw-w64-x86-64-posix have $mingw-g++-posix
    need g++-$arm have $arm-g++
    need wine have wine
    need wine64 test -x /usr/lib/wine/wine64
    need qemu-user have qemu-aarch64
    install_missing
}

# Sets `windows` to a folder with CUDA's wheels in nvidia/, and OpenBLAS in lib/.
install_windows_libraries() {
    windows=$cache/windows-cuda-13.0
    [[ ! -d $windows ]] || return 0
    say "installing CUDA and OpenBLAS for Windows into $windows"
    local download=$cache/download
    rm -rf "$download"
    install_wheels "$download" --platform win_amd64 --only-binary=:all: 'scipy-openblas32==0.3.34.*' \
        'nvidia-cublas==13.1.*' nvidia-cuda-{runtime,crt,cccl,nvrtc}'==13.0.*' 'nvidia-cusolver==12.0.4.*'
    mv "$download/scipy_openblas32/lib" "$download"
    # SciPy's DLL prefixes its names. This import library gives them the usual ones.
    $mingw-objdump -p "$download/lib/scipy_openblas.dll" |
        sed -n '1i EXPORTS
            s/^\t\[ *[0-9]*\].* scipy_\(\w*\)$/\1 == scipy_\1/p' >"$download/openblas.def"
    $mingw-dlltool -D scipy_openblas.dll -d "$download/openblas.def" -l "$download/lib/libopenblas.dll.a"
    mv "$download" "$windows"
}

# Sets `aarch64` to a folder with Debian's arm64 packages unpacked. apt has a state of its own for
# this, so the machine gains no second architecture.
install_aarch64_libraries() {
    aarch64=$cache/aarch64
    [[ ! -d $aarch64 ]] || return 0
    say "installing OpenBLAS and cmocka for aarch64 into $aarch64"
    local download=$cache/download
    rm -rf "$download"
    mkdir -p "$download"/{lists/partial,root}
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$download/lists" -o Dir::State::Status=/dev/null
        -o "Dir::Cache=$download" -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    (cd "$download" && "${apt[@]}" download libopenblas{0-pthread,-pthread-dev} libgfortran5 libcmocka{0,-dev})
    for package in "$download"/*.deb; do dpkg-deb -x "$package" "$download/root"; done
    mv "$download/root" "$aarch64"
}

# add_package FOLDER NAME CFLAGS LIBS: a pkg-config file for the build in FOLDER.
add_package() {
    mkdir -p "$1/pkgconfig"
    printf 'Name: %s\nDescription:\nVersion: 0\nCflags: %s\nLibs: %s\n' "${@:2}" >"$1/pkgconfig/$2.pc"
}

# test_cross FOLDER SYSTEM CPU TRIPLET SUFFIX WRAPPER OPTION...: the compiler is TRIPLET-gccSUFFIX.
test_cross() {
    mkdir -p "$1/source/subprojects"
    cp tests/platforms/meson.build "$1/source"
    ln -sfn "$root" "$1/source/checkout"
    mkdir -p "$1/source/subprojects/tgblas"
    cp -r meson.build meson_options.txt include packaging scripts "$1/source/subprojects/tgblas"
    cat >"$1/cross.ini" <<END
[binaries]
c = '$4-gcc$5'
cpp = '$4-g++$5'
ar = '$4-ar'
pkgconfig = 'pkg-config'
exe_wrapper = '$6'

[properties]
pkg_config_libdir = '$1/pkgconfig'

[host_machine]
system = '$2'
cpu_family = '$3'
cpu = '$3'
endian = 'little'
END
    meson setup --cross-file "$1/cross.ini" "${@:7}" "$1/build" "$1/source" &>"$1/setup.log" ||
        die "$(<"$1/setup.log")"
    ninja -C "$1/build" --quiet -k 0
    OPENBLAS_NUM_THREADS=1 meson test -C "$1/build" --print-errorlogs
}

test_windows() (
    local folder=$builds/windows runtime
    install_windows_libraries
    rm -rf "$folder"
    add_package "$folder" openblas '' "$windows/lib/libopenblas.dll.a"
    runtime=$(dirname "$($mingw-g++-posix -print-file-name=libstdc++-6.dll)")
    export WINEPREFIX=$builds/wine WINEDEBUG=-all WINEPATH="$windows/lib;$runtime;/usr/$mingw/lib"
    export CUDA_PATH=$windows/nvidia/cu13
    trap 'wineserver -k || true' EXIT
    wineboot --init &>/dev/null
    test_cross "$folder" windows x86_64 $mingw -posix wine -Dtgblas:cuda=enabled

    # NVIDIA's installer has the same files as the wheels, with the DLLs in another folder.
    mkdir -p "$folder/installer/bin"
    ln -s "$CUDA_PATH/include" "$folder/installer/include"
    ln -s "$CUDA_PATH/bin/x86_64" "$folder/installer/bin/x64"
    CUDA_PATH=$folder/installer meson setup --cross-file "$folder/cross.ini" -Dtgblas:cuda=enabled \
        "$folder/installer/build" "$folder/source" &>"$folder/setup.log" || die "$(<"$folder/setup.log")"
)

# NVIDIA's headers are the same for aarch64, so the CUDA back end is compiled against those here.
test_aarch64() (
    local folder=$builds/aarch64 cuda_flags
    install_aarch64_libraries
    rm -rf "$folder"
    local lib=$aarch64/usr/lib/$arm
    add_package "$folder" openblas '' "-L$lib/openblas-pthread -lopenblas -Wl,-rpath-link,$lib"
    add_package "$folder" cmocka "-I$aarch64/usr/include" "-L$lib -lcmocka"
    export QEMU_LD_PREFIX=/usr/$arm QEMU_SET_ENV=LD_LIBRARY_PATH=$lib:$lib/openblas-pthread
    test_cross "$folder" linux aarch64 $arm '' qemu-aarch64 -Dtgblas:cuda=disabled

    install_oldest_headers
    cuda_flags=("-isystem$oldest_headers" -Iinclude -DTGBLAS_{CUSOLVER,IMPLEMENTATION} -Wall -Wextra -Werror)
    $arm-gcc -std=c11 "${cuda_flags[@]}" -c -o /dev/null .ci/every_part.c
    $arm-g++ -std=c++17 "${cuda_flags[@]}" -fsyntax-only -xc++ .ci/every_part.c
)

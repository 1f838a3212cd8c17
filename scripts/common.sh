# shellcheck shell=bash
# Set-up shared by scripts/run, scripts/test and .ci/run, which source this file.
#   TGBLAS_BACKEND  cuda or host, in place of asking whether a GPU answers
#   TGBLAS_BUILD    where the build folders go (default: build/ in the checkout)
#   TGBLAS_OPTIONS  more arguments for `meson setup`
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
builds=$(realpath -m "${TGBLAS_BUILD:-$root/build}")
PATH=$root/build/meson/bin:$PATH
missing=()

say() { echo "tgblas: $*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1"; }
have_header() { ${CC:-cc} -E -include "$1" -x c /dev/null; }

# need PACKAGE COMMAND...: the package is missing unless the command succeeds.
need() { "${@:2}" &>/dev/null || missing+=("$1"); }

install_missing() {
    ((${#missing[@]})) || return 0
    have apt-get >/dev/null || die "install these (Debian's names), then try again: ${missing[*]}"
    say "installing ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
    missing=()
}

install_build_tools() {
    need gcc have cc
    need libc6-dev have_header stdio.h
    need meson have meson
    need ninja-build have ninja
    need pkg-config have pkg-config
    install_missing

    # Ubuntu 22.04 and Debian 11 package a Meson older than 1.0.
    [[ $(meson --version) == 0.* ]] || return 0
    need python3-venv python3 -c 'import ensurepip'
    install_missing
    say "installing a newer Meson into $root/build/meson"
    python3 -m venv "$root/build/meson"
    "$root/build/meson/bin/pip" install --quiet 'meson>=1.0'
    hash -r
}

# configure FOLDER OPTION...: leaves Meson's output in FOLDER/setup.log.
configure() {
    local search=${PKG_CONFIG_PATH:-} again=()
    [[ ! -f $1/build.ninja ]] || again=(--reconfigure)
    mkdir -p "$1"
    meson setup "${again[@]}" "-Dpkg_config_path=${search//:/,}" "${@:2}" "$1" "$root" &>"$1/setup.log"
}

have_toolkit() {
    configure "$builds/probe" -Dcuda=enabled -D{host,tests,examples,bench}=disabled
}

# Succeeds if cuBLAS programs can run here, and prints the reason if they cannot.
gpu_answers() {
    if ! have_toolkit; then
        sed -n 's/.*ERROR: \(Feature cuda cannot be enabled: \)\?//p' "$builds/probe/setup.log"
        return 1
    fi
    ninja -C "$builds/probe" >"$builds/probe/build.log" || { cat "$builds/probe/build.log"; return 1; }
    "$builds/probe/if-gpu" true
}

# Sets `backend` and says which it is.
choose_backend() {
    local reason="set by TGBLAS_BACKEND"
    backend=${TGBLAS_BACKEND:-}
    if [[ -z $backend ]]; then
        if reason=$(gpu_answers); then backend=cuda reason="a GPU answers"; else backend=host; fi
    fi
    case $backend in
    cuda) say "using the cuda back end, cuBLAS on the GPU ($reason)" ;;
    host)
        say "using the host back end, OpenBLAS on the CPU ($reason)"
        need libopenblas-dev pkg-config --exists openblas
        ;;
    *) die "TGBLAS_BACKEND is '$backend', but it must be cuda or host" ;;
    esac
}

# prepare NAME OPTION...: sets `build` to a folder configured for the chosen back end alone.
prepare() {
    local options
    read -ra options <<<"${TGBLAS_OPTIONS:-}"
    install_missing
    build=$builds/$1-$backend
    configure "$build" -D{cuda,host,bench}=disabled "-D$backend=enabled" "${@:2}" "${options[@]}" ||
        die "Meson failed:"$'\n'"$(<"$build/setup.log")"
}

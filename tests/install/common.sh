# shellcheck shell=bash
# Sourced by each test, whose one argument is the back end. It leaves the test in an empty folder.
set -euxo pipefail
backend=$1
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# copy_tgblas FOLDER: the working tree, which need not be a git checkout.
copy_tgblas() {
    mkdir -p "$1"
    cp -r "$checkout"/{CMakeLists.txt,meson.build,meson_options.txt,LICENSE,README.md} "$1"
    cp -r "$checkout"/{bench,docs,examples,include,packaging,scripts,tests} "$1"
}

# commit_tgblas FOLDER: the same, as a new repository.
commit_tgblas() {
    copy_tgblas "$1"
    git -C "$1" init --quiet
    git -C "$1" add .
    git -C "$1" -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false \
        commit --quiet --message 'Add tgblas'
}

copy_template() { cp -r "$checkout/examples/template" app; }

# The template with the header-only dependencies, which pkg-config has too.
copy_header_only_template() {
    copy_template
    sed -i "s/-static'/'/g" app/meson.build
}

# An installed tgblas must not stand in for the subproject.
setup_template() {
    meson setup --force-fallback-for=tgblas -Dwerror=true "-Dblas=$backend" "$@" app
}

# Prints the folder of the toolkit's libraries.
cuda_libdir() {
    local folders
    IFS=: read -ra folders <<<"$CUDA_LIBDIRS"
    dirname "$(find -L "${folders[@]}" -maxdepth 1 -name libcublas.so -print -quit 2>/dev/null)"
}

# mirror FROM TO PATTERN: links what is in one folder into another, but for the names that match.
mirror() {
    mkdir -p "$2"
    find "$1/" -mindepth 1 -maxdepth 1 -regextype posix-extended ! -regex ".*/($3)" \
        -exec ln -s -t "$2" {} +
}

# check_nvrtc PROGRAM FOLDER: a build of nvrtc.c loads CUDA from under FOLDER alone, and compiles a
# kernel, with no help from the loader's cache.
check_nvrtc() {
    local loader libraries
    loader=$(LC_ALL=C readelf --program-headers "$1" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
    libraries=$(env -u LD_LIBRARY_PATH "$loader" --inhibit-cache --list "$1")
    if grep -E 'lib(cu(blas|dart|solver)|nvrtc)' <<<"$libraries" | grep -vF "=> $2/"; then exit 1; fi
    env -u LD_LIBRARY_PATH "$loader" --inhibit-cache "$1"
}

# uses_cusolver PROGRAM
uses_cusolver() { [[ $(readelf --dynamic "$1") == *'[libcusolver.so.'* ]]; }

# check_packaged PROGRAM FOLDER: check_nvrtc, and the package passed on cuSOLVER if it was found.
check_packaged() {
    check_nvrtc "$@"
    [[ $HAS_CUSOLVER == false ]] || uses_cusolver "$1"
}

# check_program PROGRAM [OUTPUT]: on the host it prints OUTPUT, by default the template's answer;
# for CUDA it links cuBLAS.
check_program() {
    case $backend in
    host) [[ $("$1") == "${2:-|A x - b| = 5 on the host back end}" ]] ;;
    cuda) [[ $(readelf --dynamic "$1") == *'[libcublas.so.'* ]] ;;
    *) false ;;
    esac
}

check_template() {
    setup_template build
    meson compile -C build
    check_program build/app
    [[ $backend == cuda ]] || meson test -C build | grep -E '^Ok: +1'
}

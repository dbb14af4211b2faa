# shellcheck shell=bash
# Sourced by the other scripts: finds or installs tools, and sets up build folders.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
library_packages=(gcc libc6-dev meson ninja-build pkgconf libxxhash-dev)
# shellcheck disable=SC2034 # What the library and the command need.
build_packages=("${library_packages[@]}"
    zlib1g-dev libzstd-dev libcurl4-openssl-dev libprotobuf-c-dev protobuf-c-compiler libsqlite3-dev)

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# skip WHAT: says that a check is left out for want of a tool. With CI=true that fails.
skip() {
    if [ "${CI:-}" = true ]; then
        echo "${0##*/}: with CI=true nothing may be skipped: $*" >&2
        return 1
    fi
    echo "${0##*/}: skipped: $*" >&2
}

# Prints the comment at the top of the calling script.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

# Asks for what a Debian package provides, so that a copy from anywhere else counts.
have() {
    case $1 in
    gcc) command -v "${CC:-cc}" ;;
    g++) command -v "${CXX:-c++}" ;;
    libc6-dev) echo '#include <stdio.h>' | "${CC:-cc}" -E - ;;
    ninja-build) command -v ninja ;;
    pkgconf) command -v pkg-config ;;
    protobuf-c-compiler) command -v protoc-c || command -v protoc-gen-c ;;
    abigail-tools) command -v abidiff ;;
    nodejs) command -v node ;;
    golang-go) command -v go ;;
    xz-utils) command -v xz ;;
    zlib1g-dev) pkg-config --exists zlib ;;
    libsqlite3-dev) pkg-config --exists sqlite3 ;;
    libcmocka-dev) pkg-config --exists cmocka ;;
    libcurl4-openssl-dev) pkg-config --exists libcurl ;;
    libxxhash-dev | libzstd-dev | libprotobuf-c-dev) pkg-config --exists "${1%-dev}" ;;
    libclang-rt-dev) echo 'int main(void){}' | clang -fsanitize=address -x c - -o /dev/null ;;
    *) command -v "$1" || dpkg-query -W -f '${Status}' "$1" | grep 'ok installed' ;;
    esac >/dev/null 2>&1
}

# need PACKAGE...: installs those that are missing, or names them and exits.
need() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
    for package; do
        have "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    have apt-get || die "please install these first (the names are Debian's): ${missing[*]}"
    if [ "$(id -u)" -ne 0 ]; then
        have sudo || die "please run this as root first: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${missing[*]}" >&2
    # One broken source fails the update, though the others may serve.
    "${apt[@]}" update >&2 </dev/null || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null ||
        die "could not install: ${missing[*]}"
}

go_writes_v2() {
    [[ $(go version 2>/dev/null) =~ go1\.([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -ge 22 ]
}

# from_conda NAME [MICROMAMBA_ARGUMENT...]: installs a package of conda-forge in the cache, once, and prints where.
from_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gotrace/$1
    if [ ! -f "$prefix/installed" ]; then
        have micromamba || return
        echo "Installing $1 from conda-forge in $prefix" >&2
        micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}" >&2 </dev/null || return
        touch "$prefix/installed"
    fi
    echo "$prefix"
}

# use_go RELEASE: puts that Go of conda-forge on PATH.
use_go() {
    local prefix
    prefix=$(from_conda "go$1" --no-deps "go=$1") || return
    # This build of Go would otherwise look for conda's own C compiler.
    export GOROOT=$prefix/go PATH=$prefix/go/bin:$PATH CGO_ENABLED=1 CC=${CC:-cc}
}

# Puts a Go on PATH: 1.22 or later if there is one or conda-forge can supply it, otherwise the system's.
need_go() {
    export GOTOOLCHAIN=local
    go_writes_v2 || use_go 1.26 || need golang-go
}

# configure FOLDER [MESON_OPTION...]: sets a build folder up, or again, to notice tools installed since.
configure() {
    local again=()
    [ ! -f "$1/build.ninja" ] || again=(--reconfigure)
    meson setup "${again[@]}" "${@:2}" "$1" "$root"
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    grep -v '^\[[0-9]*/[0-9]*\] ' <<<"$output" >&2 || true # Not ninja's progress.
    return 1
}

# run_tests FOLDER [MESON_TEST_OPTION...]: ends with a count of cmocka's cases and the other tests, and names
# each test that skipped anything.
run_tests() {
    local status=0 log=$1/meson-logs/testlog.json name
    rm -f "$log"
    meson test -C "$1" --print-errorlogs "${@:2}" || status=$?
    awk '{ cases = gsub(/\[       OK \]/, ""); passed += cases; skipped += gsub(/\\n\[  SKIPPED \] [a-z_0-9]+\\n\[[ =]/, "") }
         /"result": "OK"/ { passed += !cases; next }
         /"result": "SKIP"/ { skipped++; next }
         { failed++ }
         END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }' "$log"
    while IFS= read -r name; do
        skip "$name; $1/meson-logs/testlog.txt says why" || status=1
    done < <(awk -F '"' '/"result": "SKIP"|\[  SKIPPED \]/ { print $4 }' "$log")
    return "$status"
}

# The functions that the public headers declare, sorted.
public_functions() {
    cat "$root"/include/gotrace/*.h | tr '\n' ' ' | grep -o 'GOTRACE_API [^;(#]*(' |
        grep -o 'gotrace_[a-z0-9_]*($' | tr -d '(' | sort
}

# shellcheck shell=bash
# What the scripts share: installing packages, configuring, building and running tests.
# Progress goes to stderr, so that stdout is the example's or the tests' alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

say() {
    printf '==> %s\n' "$*" >&2
}

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has_command() {
    command -v "$1" >/dev/null
}

has_header() {
    local homebrew=${HOMEBREW_PREFIX:-/usr/local}/include
    echo "#include <$1>" | "${CC:-cc}" -I"$homebrew" -E -x c - >/dev/null 2>&1
}

links_with() {
    "${CC:-cc}" -fuse-ld="$1" -Wl,--version >/dev/null 2>&1
}

# Whether what a Debian package provides is here, however it was installed.
is_present() {
    case $1 in
    build-essential) has_command "${CC:-cc}" && has_command "${CXX:-c++}" && has_header stdio.h ;;
    ninja-build) has_command ninja || has_command make ;;
    libck-dev) has_header ck_ring.h ;;
    libcivetweb-dev) has_header civetweb.h ;;
    libclang-rt-dev) ls "$(clang -print-runtime-dir 2>/dev/null)"/libclang_rt.tsan* >/dev/null 2>&1 ;;
    libcmocka-dev) has_header cmocka.h ;;
    libenet-dev) has_header enet/enet.h ;;
    libsdl2-dev) has_command sdl2-config ;;
    g++-mingw-w64-x86-64-win32) has_command x86_64-w64-mingw32-g++-win32 ;;
    llvm) has_command llvm-dlltool ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    g++-multilib) echo '#include <cerrno>' | "${CXX:-c++}" -m32 -E -x c++ - >/dev/null 2>&1 ;;
    emscripten) has_command emcc ;;
    nodejs) has_command node ;;
    qemu-user) has_command qemu-aarch64 ;;
    xz-utils) has_command xz ;;
    wine64) dpkg-query -W -f '${Status}' wine64 2>/dev/null | grep -q 'ok installed' ;;
    *) has_command "$1" ;;
    esac
}

describe_package() {
    case $1 in
    build-essential) echo "a C and a C++ compiler (gcc or clang)" ;;
    ninja-build) echo "ninja or make" ;;
    libck-dev) echo "Concurrency Kit: concurrencykit (Homebrew), libck (Arch), ck-dev (Alpine)" ;;
    libcivetweb-dev) echo "CivetWeb: civetweb (Arch), civetweb-dev (Alpine)" ;;
    libcmocka-dev) echo "cmocka: cmocka (Homebrew, Arch), cmocka-dev (Alpine)" ;;
    libenet-dev) echo "ENet: enet (Homebrew, Arch), enet-dev (Alpine)" ;;
    libsdl2-dev) echo "SDL2: sdl2 (Homebrew, Arch), sdl2-dev (Alpine)" ;;
    *) echo "$1" ;;
    esac
}

# need_packages PACKAGE...: installs those that are missing with apt, or names them and stops.
need_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    if ! has_command apt-get; then
        say "These are missing:"
        for package in "${missing[@]}"; do
            echo "    $(describe_package "$package")" >&2
        done
        fail "install them with your package manager, then run this again."
    fi
    if [ "$(id -u)" -ne 0 ]; then
        has_command sudo || fail "as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing with apt: ${missing[*]}"
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 || say "apt could not update every source; going on"
    "${apt[@]}" -o DPkg::Lock::Timeout=120 install -y --no-install-recommends "${missing[@]}" >&2
}

# need_build_packages [PACKAGE...]: what the library needs, and these.
need_build_packages() {
    need_packages build-essential cmake ninja-build libck-dev "$@"
}

# Debian keeps the modules that its Emscripten needs where only its own Node looks.
use_emscripten() {
    export NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs
}

# configure FOLDER [CMAKE ARGUMENT...]: prints only if it fails.
configure() {
    configure_from "$root" "$@"
}

# configure_from SOURCE FOLDER [CMAKE ARGUMENT...]
configure_from() {
    local source=$1 folder=$2 log
    shift 2
    # CMake reads these when it first configures a folder. Set them empty to do without ccache.
    if has_command ccache; then
        export CMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER-ccache}
        export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
    fi
    if [ ! -e "$folder/CMakeCache.txt" ] && has_command ninja; then
        set -- -G Ninja "$@"
    fi
    if ! log=$(cmake -S "$source" -B "$folder" "$@" 2>&1); then
        echo "$log" >&2
        fail "CMake could not configure $folder."
    fi
}

# build FOLDER [CMAKE ARGUMENT...]
build() {
    say "Building in $1"
    cmake --build "$@" --parallel "$jobs" >&2
}

# run_tests FOLDER [CTEST ARGUMENT...]
run_tests() {
    ctest --test-dir "$1" --parallel "$jobs" --output-on-failure --no-tests=error --timeout 600 \
        "${@:2}"
}

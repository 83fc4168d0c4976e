# shellcheck shell=bash disable=SC2154
# For tests/run: puts Concurrency Kit and cmocka for another platform in a private folder, which
# leaves the system's apt sources and architectures as they are.

# download FOLDER SOURCE-TYPE APT-ARGUMENT...: runs apt-get in FOLDER, with package lists of its
# own, taken from the repository that the system's cmocka comes from.
download() {
    local folder=$1 type=$2 address suite
    shift 2
    has_command apt-get || fail "cross-builds take their libraries from Debian's apt."
    read -r address suite _ < <(apt-cache madison libcmocka-dev | cut -d'|' -f3) ||
        fail "apt does not know libcmocka-dev: run apt-get update."
    mkdir -p "$folder/lists/partial"
    echo "$type $address ${suite%/*} ${suite##*/}" >"$folder/sources.list"
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$folder/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o Dir::State::Lists="$folder/lists"
        -o Dir::Cache="$folder/cache")
    say "Downloading with apt: $*"
    (cd "$folder" && "${apt[@]}" update && "${apt[@]}" "$@") >&2
}

prepare_aarch64() {
    local target=$1 package
    [ ! -e "$target/ready" ] || return 0
    download "$target/apt" "deb [arch=arm64]" -o APT::Architectures::=arm64 \
        download libck-dev:arm64 libcmocka-dev:arm64 libcmocka0:arm64
    for package in "$target"/apt/*.deb; do
        dpkg-deb --extract "$package" "$target"
    done
    touch "$target/ready"
}

build_windows_libraries() {
    local target=$1 source=$1/cmocka
    # Windows on x86-64 has the memory model of Linux on x86-64, so those headers fit.
    download "$target/apt" "deb [arch=amd64]" -o APT::Architectures::=amd64 download libck-dev:amd64
    dpkg-deb --extract "$target"/apt/libck-dev*.deb "$target"

    download "$target/apt" deb-src source --download-only cmocka
    mkdir -p "$source"
    tar -xf "$target"/apt/cmocka_*.orig.tar.?z -C "$source" --strip-components=1
    say "Building cmocka for Windows"
    cmake -S "$source" -B "$source/build" -DCMAKE_BUILD_TYPE=Release -DWITH_EXAMPLES=OFF \
        -DCMAKE_INSTALL_PREFIX="$target/usr" \
        -DCMAKE_TOOLCHAIN_FILE="$root/tests/platforms/windows.cmake" >"$source/log"
    cmake --build "$source/build" --target install >>"$source/log"
    touch "$target/ready"
}

prepare_windows() {
    local target=$1
    [ -e "$target/ready" ] || build_windows_libraries "$target"

    export WINEPREFIX=$target/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
    export WINEPATH=Z:$target/usr/bin # for cmocka.dll
    mkdir -p "$WINEPREFIX"
    # A server that outlives each test saves seconds of start-up, and holds none of CTest's pipes.
    trap 'wineserver --kill' EXIT
    say "Starting Wine in $WINEPREFIX"
    { wineserver --persistent && wine wineboot; } >"$target/wine.log" 2>&1 ||
        fail "Wine did not start: see $target/wine.log."
}

# Shared by the scripts beside it, which set `root` to the checkout first.

# Each entry is a Debian package, and how to tell on any system that it is there: a command, or
# pc:MODULE for pkg-config, or file:PATTERN.
build_needs=(gcc=cc libc6-dev=file:/usr/include/stdio.h meson=meson ninja-build=ninja
    pkg-config=pkg-config libuv1-dev=pc:libuv libxxhash-dev=pc:libxxhash libtsm-dev=pc:libtsm
    libnghttp2-dev=pc:libnghttp2 libjansson-dev=pc:jansson libpcre2-dev=pc:libpcre2-8)
run_needs=("${build_needs[@]}" openssh-client=ssh)
bench_needs=("${run_needs[@]}" libglib2.0-dev=pc:gio-2.0 openssh-server=file:/usr/*bin/sshd
    libcmocka-dev=pc:cmocka ripgrep=rg bubblewrap=bwrap curl=curl)
test_needs=("${bench_needs[@]}" g++=c++ clang=clang clang-format=clang-format
    clang-tidy=clang-tidy clangd=clangd abigail-tools=abidiff git=git make=make nodejs=node
    python3=python3 'python3-venv=file:/usr/lib/python3*/ensurepip' gdb=gdb vim=vim less=less
    procps=ps util-linux=unshare mount=mount attr=setfattr acl=setfacl man-db=man xz-utils=xz
    python3-jsonschema=file:/usr/lib/python3/dist-packages/jsonschema flake8=file:/usr/bin/flake8
    mypy=file:/usr/bin/mypy busybox=busybox fish=fish zsh=zsh tcsh=tcsh mold=mold)
static_needs=(meson=meson ninja-build=ninja pkg-config=pkg-config cmake=cmake dpkg-dev=dpkg-source
    xz-utils=xz)
platform_needs=("${static_needs[@]}" ccache=ccache cpio=cpio qemu-system-x86=qemu-system-x86_64
    qemu-system-arm=qemu-system-aarch64)

is_present() {
    case $1 in
    pc:*) pkg-config --exists "${1#pc:}" 2>/dev/null ;;
    file:*) compgen -G "${1#file:}" >/dev/null ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

# Installs what is missing on Debian and Ubuntu. Elsewhere it names it and exits.
install_missing() {
    local need missing=() elevate=()
    for need; do
        is_present "${need#*=}" || missing+=("${need%%=*}")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || elevate=(sudo)
    if ! command -v apt-get >/dev/null || ! command -v "${elevate[@]:-apt-get}" >/dev/null; then
        echo "Install these packages (Debian's names), then try again: ${missing[*]}" >&2
        exit 1
    fi
    echo "Installing: ${missing[*]}" >&2
    quietly "${elevate[@]}" apt-get update
    quietly "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# Shows a command's output only if it fails, and leaves stdin for whatever runs next.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    printf '%s\n' "$output" >&2
    return 1
}

# build DIRECTORY [MESON OPTIONS...]
build() {
    local directory=$1
    shift
    [[ -f $directory/build.ninja ]] || quietly meson setup "$directory" "$root" "$@" || return
    quietly ninja -C "$directory"
}

# The package's name holds clang's version, so it can be named only once clang is there.
install_clang_runtimes() {
    local major
    major=$(clang -dumpversion)
    install_missing "libclang-rt-${major%%.*}-dev=file:$(clang -print-resource-dir)/lib/*/*tsan*"
}

# install_npm_packages DIRECTORY: what its lock file names. No script runs, since the root's own
# `prepare` would build the static file.
install_npm_packages() {
    install_missing nodejs=node npm=npm || return
    [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] ||
        (cd "$1" && quietly npm ci --ignore-scripts --no-audit --no-fund)
}

# Makes both packages usable from the checkout, on EXECWORLD_EXECUTABLE or else the static file.
prepare_packages() {
    if [[ -z ${EXECWORLD_EXECUTABLE:-} ]]; then
        "$root/scripts/static" "$(uname -m)" || return
        export EXECWORLD_EXECUTABLE=$root/build-static/$(uname -m)/cli/execworld
    fi
    export PYTHONPATH=$root/bindings/python
    install_npm_packages "$root" && "$root/node_modules/.bin/tsc" -p "$root/bindings/node"
}

# The files that scripts/package writes, and the library on musl.

is_static_and_small() {
    local file=$work/dist/execworld-linux-$1
    readelf -h "$file" | grep -F "$2" && ! readelf -ld "$file" | grep -E 'INTERP|NEEDED' &&
        stat -c '%s bytes' "$file" && (($(stat -c %s "$file") <= 3000000))
}

notices_name_every_library() {
    local name
    for name in libexecworld musl libuv xxHash libtsm nghttp2 Jansson PCRE2; do
        grep "^======== $name " "$work/dist/execworld-NOTICES.txt" || return
    done
}

# With no loader, library, /etc or /dev.
runs_in_an_empty_root() {
    mkdir "$work/empty" && cp "$server" "$work/empty/execworld" && echo 42 >"$work/empty/file" &&
        [[ $(unshare --map-root-user --root "$work/empty" /execworld read file) == 42 ]]
}

# musl does not tell how much of its heap is in use.
conforms() {
    without_skips as_ordinary_user env EWT_EXECWORLD="$server" \
        "$root/build-static/$(uname -m)/tests/conformance/conformance" "$@" '' '!*leaves_no_memory*'
}

server=$work/dist/execworld-linux-$(uname -m)
check "the x86-64 file is static, and at most 3 MB" is_static_and_small x86_64 X86-64
check "the aarch64 file is static, and at most 3 MB" is_static_and_small aarch64 AArch64
check "the notices name every library in them" notices_name_every_library
check "the static file runs in an empty root" runs_in_an_empty_root
if check "the conformance suite builds on musl" \
    "$root/scripts/static" "$(uname -m)" tests/conformance/conformance; then
    check "the library passes it on musl" conforms local attached
    check "the static file passes it as a server" conforms remote threaded
fi

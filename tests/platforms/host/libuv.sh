# The oldest libuv that the build accepts, and a current one.

passes_on_libuv() {
    local prefix=$work/libuv-$1 directory=$work/build-libuv-$1
    conda_environment "$prefix" "$2" &&
        meson setup "$directory" "$root" -Dauto_features=enabled -Dexamples=false \
            -Doptimization=0 -Ddebug=false -Dwerror=true --pkg-config-path="$prefix/lib/pkgconfig" &&
        ninja -C "$directory" tests/conformance/conformance &&
        ldd "$directory/tests/conformance/conformance" | grep -F "$prefix/lib" &&
        without_skips as_ordinary_user "$directory/tests/conformance/conformance" local "$3"
}

check "the conformance suite passes on libuv 1.42" passes_on_libuv oldest libuv=1.42 threaded
check "the conformance suite passes on a current libuv" passes_on_libuv current 'libuv>=1.48' attached

# The package stage of scripts/test: programs outside the checkout, built against it in each usual way.
# It uses `root`, `check` and the functions of scripts/lib.sh.

here=$root/tests/package
library_only=(-Dtests=disabled -Dexamples=false -Doptimization=0 -Ddebug=false -Dwerror=true
    --libdir=lib)

# Every host here has a shell work out this number.
answers() {
    local output
    output=$(timeout 30 "$@") && [[ $output == 42 ]] || { echo "got: $output" && return 1; }
}

installed() {
    PKG_CONFIG_PATH=$prefix/lib/pkgconfig LD_LIBRARY_PATH=$prefix/lib "$@"
}

# The targets that a build directory installs. Other stages have built the test programs.
installed_targets() {
    meson introspect --targets "$1" | python3 -c 'import json, os, sys
for target in json.load(sys.stdin):
    if target["installed"]:
        print(os.path.relpath(target["filename"][0], sys.argv[1]))' "$1"
}

install_from_tarball() {
    meson setup dist "$root" "${library_only[@]}" && meson dist -C dist --no-tests &&
        mkdir unpacked && tar -C unpacked --strip-components=1 -xf dist/meson-dist/*.tar.xz &&
        meson setup full unpacked "${library_only[@]}" -Dtests=enabled --prefix="$prefix" &&
        nice ninja -C full $(installed_targets full) && meson install -C full --no-rebuild &&
        rm -r unpacked/{src,include,cli} full
}

readme_program_runs() {
    cc -std=c11 -Wall -Wextra -Wpedantic -Werror hello.c -o hello \
        $(installed pkg-config --cflags --libs execworld) && installed answers ./hello
}

static_program_runs_elsewhere() {
    local flags
    flags=$(installed pkg-config --static --cflags --libs execworld) &&
        cc hello.c -o hello-static ${flags/-lexecworld/-l:libexecworld.a} &&
        ! readelf -d hello-static | grep libexecworld && mkdir -p elsewhere &&
        mv hello-static elsewhere/ && mv "$prefix" "$prefix.away" || return
    answers env -C / -i PATH="$PATH" "$PWD/elsewhere/hello-static"
    local status=$?
    mv "$prefix.away" "$prefix"
    return $status
}

cxx_program_runs() {
    c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror "$here/host.cpp" -o host \
        $(installed pkg-config --cflags --libs execworld) && installed answers ./host
}

headers_stand_alone_without_padding() {
    local header
    for header in "$prefix"/include/execworld/*.h; do
        cc -std=c99 -Wall -Wextra -Wpedantic -Wpadded -Werror -fsyntax-only -I"$prefix/include" \
            -x c "$header" || return
    done
}

exports_are_what_the_headers_declare() {
    diff <(nm -D --defined-only "$prefix/lib/libexecworld.so" |
        awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort) \
        <(cat "$root"/include/execworld/*.h | tr '\n' ' ' | grep -oP 'EW_API [^(;"]*\b\Kew_\w+(?=\()' | sort) &&
        readelf -d "$prefix/lib/libexecworld.so" | grep -F '[libexecworld.so.1]' &&
        ! nm -g --defined-only "$prefix/lib/libexecworld.a" | grep -vE '^$|:$| ewi?_'
}

every_export_is_called_by_a_test() {
    ! comm -23 <(nm -D --defined-only "$prefix/lib/libexecworld.so" |
        awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort) \
        <(grep -rhow --include='*.[ch]' --exclude-dir=node_modules 'ew_\w*' "$root/tests" | sort -u) | grep .
}

command_and_manual_are_installed() {
    answers "$prefix/bin/execworld" run -- sh -c 'echo $((6 * 7))' &&
        [[ -z $(MANWIDTH=100 man --warnings -l "$prefix/share/man/man1/execworld.1" 2>&1 >/dev/null) ]] &&
        grep -qw execworld "$prefix/share/bash-completion/completions/execworld.bash" &&
        grep -qw execworld "$prefix/share/zsh/site-functions/_execworld" &&
        grep -qw execworld "$prefix/share/fish/vendor_completions.d/execworld.fish"
}

outside_provider_passes_the_installed_suite() {
    cc "$root/examples/logging_provider.c" -o logging \
        $(installed pkg-config --cflags --libs execworld-conformance) &&
        OP_LOG=$PWD/ops.log installed ./logging threaded world &&
        grep -qx 'fs.list: not_directory' ops.log
}

installed_suite_passes_through_ssh() {
    cc -D_GNU_SOURCE "$root"/tests/remote/{conformance_ssh,sshd}.c -o conformance-ssh \
        $(installed pkg-config --cflags --libs execworld-conformance) &&
        installed ./conformance-ssh "$prefix/bin/execworld" threaded world
}

# With every optional library off, so that one build shows both.
subproject_runs() {
    mkdir -p app/subprojects && cp hello.c app/ || return
    printf '[wrap-git]\nurl = file://%s\nrevision = head\n' "$root" >app/subprojects/execworld.wrap
    cat >app/meson.build <<'END'
project('app', 'c')
executable('hello', 'hello.c', dependencies: dependency('execworld', fallback: 'execworld'))
END
    meson setup app/build app -Dauto_features=disabled --force-fallback-for=execworld &&
        nice ninja -C app/build && answers app/build/hello
}

bare_build_needs_only_libuv_and_libc() {
    local built=app/build/subprojects/execworld
    diff <(printf '%s\n' libc libuv) <(readelf -d "$built/src/libexecworld.so" |
        grep -oP 'NEEDED.*\[\Klib\w+' | sort) &&
        diff <(nm -D --defined-only -j "$built/src/libexecworld.so") \
            <(nm -D --defined-only -j "$prefix/lib/libexecworld.so") &&
        cc "$here/absent.c" -o absent -I"$root/include" -L"$built/src" -lexecworld &&
        LD_LIBRARY_PATH=$built/src ./absent
}

package_checks() {
    local prefix=$1/prefix
    mkdir -p "$1" && cd "$1" || return
    awk '/^```c$/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md" >hello.c
    if check "a meson dist tarball installs" install_from_tarball; then
        check "the README's program runs, through pkg-config" readme_program_runs
        check "linked statically, it runs with the installation gone" static_program_runs_elsewhere
        check "a C++ host runs" cxx_program_runs
        check "a Python host runs, through ctypes" \
            answers python3 "$here/host.py" "$prefix/lib/libexecworld.so.1"
        check "each header stands alone and has no padding" headers_stand_alone_without_padding
        check "the exports are what the headers declare" exports_are_what_the_headers_declare
        check "every export is called by a test" every_export_is_called_by_a_test
        check "the command and its manual are installed" command_and_manual_are_installed
        check "an outside provider passes the installed suite" \
            outside_provider_passes_the_installed_suite
        check "the installed library and command pass it through ssh" \
            installed_suite_passes_through_ssh
        check "the ABI is the baseline's" "$root/scripts/abi" check "$prefix/lib/libexecworld.so"
    fi
    check "it runs as a meson subproject from a git URL" subproject_runs &&
        check "with no optional library it links only libuv and libc" \
            bare_build_needs_only_libuv_and_libc
    cd "$root" || return
}

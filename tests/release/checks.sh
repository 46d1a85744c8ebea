# The release stage of scripts/test: what was built against the last release still works.
# It uses `root`, `checkout`, `work`, `check` and the functions of scripts/lib.sh.

released=27d31d5
quick=(-Dexamples=false -Doptimization=0 -Ddebug=false -Dauto_features=enabled)

# Where the release refused what is a feature today, its test gets an input that is still refused.
amend_released_tests() {
    # A writable root may be a regular file, but not a device.
    sed -i '/^static void a_policy_that_makes_no_sense_is_refused/,/^}/s|\.\./outside/victim|/dev/null|' \
        "$old-source/tests/conformance/policy/ceiling.c"
}

build_release() {
    git -c safe.directory='*' -C "$checkout" archive -o "$old.tar" $released ||
        { echo "commit $released is not here: this copy has no git history" && return 77; }
    mkdir "$old-source" && tar -C "$old-source" -xf "$old.tar" && amend_released_tests &&
        meson setup "$old" "$old-source" "${quick[@]}" &&
        nice ninja -C "$old" cli/execworld tests/conformance/conformance
}

build_today() {
    meson setup "$new" "$root" "${quick[@]}" -Dtests=disabled && nice ninja -C "$new"
}

# released_suite LIBRARY'S-BUILD SERVER'S-BUILD ARGUMENTS...
released_suite() {
    local suite=$old/tests/conformance/conformance
    export LD_LIBRARY_PATH=$1/src EWT_EXECWORLD=$2/cli/execworld
    ldd "$suite" | grep -F "=> $1/src/libexecworld.so.1" &&
        "$suite" "${@:3}" 2>&1 | sed -E '/^\[( RUN +| +OK |=+|  PASSED  )\]/d'
}

resume_is_unsupported() {
    ! "$new/cli/execworld" --json --via "'$old/cli/execworld' serve" --resume 1 stat / >"$old.json" &&
        grep '"unsupported".*resume' "$old.json"
}

# For a check that mostly waits. Bash starts a background job with SIGINT and SIGQUIT ignored.
check_meanwhile() {
    (trap - INT QUIT && check "$@") &
}

has_no_ports() {
    local answer
    answer=$("$new/cli/execworld" --json --via "'$old/cli/execworld' serve" forward 0:./socket -- true)
    echo "$answer"
    [[ $answer == *'"code":"unsupported"'*'a newer execworld'* ]]
}

release_checks() {
    local old=$1/old new=$1/new
    mkdir -p "$1" || return
    check "the release builds from git history" build_release && [[ -d $old ]] || return
    if [[ -e $work/plain.built ]]; then
        new=$work/plain
    else
        check "today's library builds" build_today || return
    fi
    check "execworld patch replays this repository's history" \
        "$root/tests/patch/history.sh" "$new/cli/execworld" "$checkout"
    check_meanwhile "the released suite passes on today's shared library" \
        released_suite "$new" "$new" local attached
    check_meanwhile "the released client passes it against today's server" \
        released_suite "$old" "$new" remote threaded
    check_meanwhile "today's client passes it against the released server" \
        released_suite "$new" "$old" remote attached
    check "asking the released server for a resume is unsupported" resume_is_unsupported
    check "the released server answers a forward with unsupported" has_no_ports
    check "the released wire tests pass against today's server" \
        env EWT_EXECWORLD="$new/cli/execworld" node "$old-source/tests/remote/wire.test.js"
    wait
}

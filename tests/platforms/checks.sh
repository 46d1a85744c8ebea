# The platforms stage of scripts/test. It uses that script's `root`, `work`, `results` and functions.
# README.md beside this says how to add a check.

# conda_environment PREFIX PACKAGE...
conda_environment() {
    local prefix=$1
    shift
    command -v micromamba >/dev/null || { echo "micromamba is not installed" && return 77; }
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@"
}

# Runs a test program, and fails if it skips a case.
without_skips() {
    local output
    output=$("$@" 2>&1)
    local status=$?
    grep -vE '^\[( +(RUN|OK|PASSED) +|=+)\]' <<<"$output" | tail -n 100
    ((status == 0)) && [[ $output != *'[  SKIPPED ]'* ]]
}

count_guest() {
    cat "$work/guest-$1.log"
    sed -nE 's/^(passed|failed): /\1 /p' "$work/guest-$1.log" >>"$results"
}

boot_guests() {
    local architecture
    for architecture; do
        "$root/tests/platforms/boot" "$architecture" >"$work/guest-$architecture.log" 2>&1 ||
            grep -q '^failed: ' "$work/guest-$architecture.log" ||
            echo "failed: the $architecture guest starts" >>"$work/guest-$architecture.log"
    done
}

host_checks() {
    local file
    for file in "$root"/tests/platforms/host/$1.sh; do
        if bash -n "$file"; then (source "$file"); else check "$file is valid" false; fi
    done
}

platform_checks() {
    check "scripts/package builds both files" "$root/scripts/package" "$work/dist" || return
    [[ -z ${HOST_CHECKS:-} ]] || { host_checks "$HOST_CHECKS"; return; }
    # A guest takes one processor, and the host's checks take about one.
    (trap - INT QUIT && boot_guests x86_64 aarch64) &
    local guests=$!
    host_checks '*'
    wait $guests
    count_guest x86_64
    count_guest aarch64
}

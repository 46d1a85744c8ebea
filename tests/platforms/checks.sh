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

# Bash starts a background job with SIGINT and SIGQUIT ignored.
boot_guest() {
    local log=$work/guest-$1.log
    trap - INT QUIT
    "$root/tests/platforms/boot" "$1" >"$log" 2>&1 || grep -q '^failed: ' "$log" ||
        echo "failed: the $1 guest starts" >>"$log"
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
    boot_guest x86_64 &
    boot_guest aarch64 &
    host_checks '*'
    wait
    count_guest x86_64
    count_guest aarch64
}

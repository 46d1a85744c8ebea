# The sandbox on a real Landlock ABI 2.
# programs: tests/conformance/conformance
# packages: curl grep perl-base
# only: x86_64

confined() {
    as_user execworld --sandbox workspace-write --workspace work "$@"
}

doctor_knows_the_kernel() {
    local report name
    report=$(as_user execworld doctor) || { echo "$report" && return 1; }
    for name in sandbox sandbox_network sandbox_paths sandbox_loopback sandbox_limits; do
        grep -qE "^$name +ok " <<<"$report" || return
    done
    grep -qE '^sandbox_sockets +absent ' <<<"$report"
}

nothing_outside_is_truncated() {
    as_user sh -c 'mkdir -p work && echo safe >victim' || return
    # 512 is O_TRUNC. It goes with each access mode in turn.
    confined run -- perl -e 'truncate "../victim", 0; sysopen F, "../victim", 512 | $_ for 0 .. 3' &&
        confined run -- sh -c 'echo x >own && : >own && test ! -s own' &&
        test "$(cat victim)" = safe
}

# The setting is the guest's own.
without_user_namespaces() {
    local setting=/proc/sys/user/max_user_namespaces before status
    before=$(<$setting)
    echo 0 >$setting && "$@"
    status=$?
    echo "$before" >$setting
    return $status
}

check "doctor finds the sandbox working on Landlock ABI 2" doctor_knows_the_kernel
check "mounts stop truncation outside" nothing_outside_is_truncated
check "without user namespaces, a filter does" without_user_namespaces nothing_outside_is_truncated

check "conformance of changes under a policy" as_user conformance local attached policy_changes
check "conformance of protected paths" as_user conformance local attached policy_protected '!*git*'
check "hidden paths hold" as_user conformance local attached policy_hidden '*every_mode*'
check "hidden paths hold for root" conformance local attached policy_hidden '*every_mode*'
check "the private loopback holds" as_user conformance local attached policy_network '*loopback*'
check "the proxy holds" as_user conformance local attached policy_loopback 'only_a_listed*'

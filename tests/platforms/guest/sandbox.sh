# The sandbox on a real Landlock ABI 2.
# programs: tests/conformance/conformance
# packages: curl git grep perl-base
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
    confined "$@" run -- perl -e 'truncate "../victim", 0; sysopen F, "../victim", 512 | $_ for 0 .. 3' &&
        confined "$@" run -- sh -c 'echo x >own && : >own && test ! -s own' &&
        test "$(cat victim)" = safe
}

check "doctor finds the sandbox working on Landlock ABI 2" doctor_knows_the_kernel
check "a filter stops truncation outside" nothing_outside_is_truncated
check "mounts stop truncation outside" nothing_outside_is_truncated --protect-git all

# The cases that are left out need Python or a compiler.
for group in ceiling changes hidden protected loopback asking; do
    check "conformance of policy_$group" as_user conformance local attached policy_$group
done
check "conformance of policy_network" as_user conformance local attached policy_network '!*asyncio*'
check "conformance of policy_programs" as_user conformance local attached policy_programs '!*real_project*'
check "hidden paths hold for root" conformance local attached policy_hidden

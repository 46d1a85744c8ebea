# The library itself, built on musl, on this kernel and processor.
# programs: tests/conformance/conformance

doctor_finds() {
    local report name
    report=$(as_user execworld doctor)
    local status=$?
    echo "$report"
    for name; do
        grep -qE "^$name +ok " <<<"$report" || return
    done
    return $status
}

check "doctor finds files, processes and terminals working" \
    doctor_finds files processes watch control spill terminal input_wait sandbox_network

# musl does not tell how much of its heap is in use.
check "conformance of world" as_user conformance local threaded world '!*leaves_no_memory*'

# The groups whose system calls differ most by kernel and by processor. The race against a forking
# member is left to the host: an emulator on a busy machine cannot win it in a keeper's five seconds.
for group in files_{paths,entries,reading,writing,watching} processes_{launch,lifecycle,stdio} \
    terminals_{lifetime,waiting}; do
    check "conformance of $group" as_user conformance local attached $group '!*members_that_keep_forking'
done

# PCRE2 compiles this to the processor's own code.
a_search_matches() {
    printf '%s\n' 'é PM_RESUME(3)' 'pm_resume' >text && [[ $(execworld search -c '\w+_RESUME\(\d' text) == 1 ]]
}

check "a search matches" a_search_matches

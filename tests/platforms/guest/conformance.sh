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
for group in files processes terminals; do
    check "conformance of $group" as_user conformance local attached $group
done

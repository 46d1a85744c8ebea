# A real container that holds only busybox, reached as `docker exec -i box sh` would reach it.
# packages: crun
# only: x86_64

box=/run/box
crun() {
    command crun --cgroup-manager=disabled "$@"
}

in_box() {
    execworld --via-sh 'crun --cgroup-manager=disabled exec box sh' "$@"
}

# Its root is read-only, only /tmp can be written, and its root user has no capability.
start_box() {
    mkdir -p $box/root/{bin,dev,proc,tmp} && cp "$(type -P busybox)" $box/root/bin/ &&
        chroot $box/root /bin/busybox --install -s /bin || return
    cat >$box/config.json <<'END'
{
  "ociVersion": "1.0.0",
  "root": {"path": "root", "readonly": true},
  "hostname": "box",
  "process": {"args": ["sleep", "3600"], "cwd": "/", "env": ["PATH=/bin"],
              "user": {"uid": 0, "gid": 0}, "noNewPrivileges": true},
  "mounts": [
    {"destination": "/proc", "type": "proc", "source": "proc"},
    {"destination": "/dev", "type": "tmpfs", "source": "tmpfs", "options": ["mode=755"]},
    {"destination": "/dev/pts", "type": "devpts", "source": "devpts",
     "options": ["newinstance", "ptmxmode=0666"]},
    {"destination": "/tmp", "type": "tmpfs", "source": "tmpfs", "options": ["mode=1777"]}
  ],
  "linux": {"namespaces": [{"type": "pid"}, {"type": "mount"}, {"type": "network"},
                           {"type": "ipc"}, {"type": "uts"}]}
}
END
    crun run --detach --bundle $box box && ! crun exec box sh -c 'command -v execworld'
}

runs_a_command_and_ends_its_daemon() {
    [[ $(in_box run -- sh -c 'setsid sleep 987 & hostname') == box ]] && crun exec box ps >$box/ps &&
        grep 'sleep 3600' $box/ps && ! grep 'sleep 987' $box/ps
}

uploaded_copies() {
    crun exec box find /tmp -type f -size +500k -exec stat -c '%i %n' {} +
}

edits_a_file_through_the_same_copy() {
    local before
    before=$(uploaded_copies) && [[ $before && $before != *$'\n'* ]] &&
        in_box write /tmp/conf <<<'port = 80' && in_box edit --old 80 --new 8080 /tmp/conf &&
        [[ $(crun exec box cat /tmp/conf) == 'port = 8080' && ! -e /tmp/conf ]] &&
        [[ $(uploaded_copies) == "$before" ]]
}

if check "crun starts a container of busybox" start_box; then
    check "--via-sh runs a command in it, and ends its daemon" runs_a_command_and_ends_its_daemon
    check "--via-sh edits a file in it, without a second upload" edits_a_file_through_the_same_copy
    check "doctor finds nothing broken in it" in_box doctor
    crun delete --force box
fi

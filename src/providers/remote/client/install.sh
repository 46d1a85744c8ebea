# Run by the far side's sh: finds our copy of the server, or takes one in, and then becomes it.
#
# It is sent inside braces, so the shell has read all of it before any of it runs. The client puts
# these ahead of it: ew_name (the file's SHA-256), ew_size, ew_tool and ew_sum (a program that
# checks it, and the first word of its answer), ew_token (unique to this client), and ew_options.
# Every name starts with ew_, and neither the directory nor the umask changes, since the server
# inherits them. Comment lines are not sent.

ew_fail() {
    printf 'execworld: %s\n' "$*" >&2
    exit 1
}

ew_is_whole() {
    [ -f "$1" ] && set -- $($ew_tool <"$1") && [ "$1" = "$ew_sum" ]
}

# Whether nobody else can put a file in the directory $1, or another directory in its place. The
# user answers for a parent that the user named.
ew_is_private() {
    case $(ls -ld "$1") in d????-??-*) [ -O "$1" ] ;; *) false ;; esac || return
    [ "${1%/*}" != "${XDG_CACHE_HOME-}" ] || return 0
    case $(ls -ldL "${1%/*}") in d???????w[x-]*) return 1 ;; esac
}

# Tries what an upload to $ew_part needs, since the bytes can be read only once.
ew_try_directory() {
    ew_why='cannot be written'
    (echo '#!/bin/sh' >"$ew_part") && chmod 700 "$ew_part" || return
    ew_why='does not let programs run'
    "$ew_part" </dev/null || return
    ew_why='has no room'
    dd if=/dev/zero bs="$ew_size" count=1 >"$ew_part" && : >"$ew_part"
}

# The first report asks for the bytes. Each dd makes one read, so the reports are of what has
# really come.
ew_receive() {
    ew_have=0
    while printf '\nexecworld-sh has %s\n' $ew_have && [ $ew_have -lt "$ew_size" ]; do
        dd bs=262144 count=1 >>"$ew_part" 2>/dev/null || return
        set -- $ew_have $(wc -c <"$ew_part")
        [ "$2" -gt "$1" ] || return
        ew_have=$2
    done
}

# Keeps the three copies that were used last, unless they have lain for a month. A server that is
# running does not need its file.
ew_prune() (
    cd "$1" || exit
    ls -t | {
        ew_seen=
        while read -r ew_old; do
            case $ew_old in server-*) ew_seen=x$ew_seen ;; *) continue ;; esac
            case $ew_seen in xxxx*) rm -f "$ew_old" ;; esac
        done
    }
    find . -type f \( -name 'part-*' -mtime +0 -o -name 'server-*' -mtime +30 \) -exec rm -f {} +
)

ew_install() {
    ew_receive || ew_fail "the upload to $1 ended after $ew_have of $ew_size bytes"
    ew_is_whole "$ew_part" ||
        ew_fail "the upload was damaged on its way; the carrier must pass bytes unchanged"
    "$ew_part" --version </dev/null >/dev/null ||
        ew_fail "the uploaded server does not run here; upload a static build for this system"
    mv -f "$ew_part" "$ew_file" || ew_fail "the upload could not be kept in $1"
    ew_prune "$1" >/dev/null 2>&1
}

# Returns only if the directory will not do, with the reason in ew_why.
ew_start_in() {
    ew_file=$1/server-$ew_name ew_part=$1/part-$ew_token ew_why='cannot be made'
    [ -d "$1" ] || (umask 077 && mkdir -p "$1") 2>/dev/null || return
    ew_why='can be changed by other users'
    ew_is_private "$1" || return
    touch -c "$ew_file" 2>/dev/null
    if ! { ew_is_whole "$ew_file" && "$ew_file" --version </dev/null >/dev/null; } 2>/dev/null; then
        ew_try_directory 2>/dev/null || { rm -f "$ew_part" 2>/dev/null; return; }
        ew_install "$1"
    fi
    exec "$ew_file" serve $ew_options
}

[ -d /proc/self/fd ] ||
    ew_fail "/proc is not mounted on the far side, and the server needs it: mount -t proc proc /proc"
command -v $ew_tool >/dev/null ||
    ew_fail "the far side has neither sha256sum nor cksum to check an upload with; install one"

ew_part= ew_tried=
trap '[ -z "$ew_part" ] || rm -f "$ew_part"' EXIT
trap 'exit 1' HUP INT PIPE TERM

ew_user=$(id -u)
for ew_directory in "${XDG_CACHE_HOME:+$XDG_CACHE_HOME/execworld}" "${HOME:+$HOME/.cache/execworld}" \
    "${XDG_RUNTIME_DIR:+$XDG_RUNTIME_DIR/execworld}" "${TMPDIR:+$TMPDIR/execworld-$ew_user}" \
    "/tmp/execworld-$ew_user" "/var/tmp/execworld-$ew_user" "/dev/shm/execworld-$ew_user"; do
    case $ew_directory in /*) ;; *) continue ;; esac
    ew_start_in "$ew_directory"
    ew_tried="$ew_tried $ew_directory $ew_why;"
done
ew_fail "no directory on the far side can hold the server:$ew_tried" \
    "set XDG_CACHE_HOME there to one that can, or install execworld"

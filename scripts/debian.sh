# Fetches Debian's packages without installing them: sources, and binaries for any architecture. It
# uses the machine's mirrors through a private apt configuration, so it needs no privilege.
# Source scripts/lib.sh first.

cache=${EXECWORLD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/execworld-build}

# Debian's name for x86_64 or aarch64.
debian_architecture() {
    case $1 in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) echo "the architecture must be x86_64 or aarch64, not \"$1\"" >&2 && return 2 ;;
    esac
}

# with_index INDEX apt-get|apt-cache ARGUMENT...: INDEX is `source`, or an architecture of Debian's.
with_index() {
    local index=$1 directory=$cache/apt/$1 program=$2 architecture=()
    shift 2
    [[ $index == source ]] || architecture=(-o APT::Architecture="$index" -o APT::Architectures="$index")
    "$program" -o Dir::Etc::sourcelist="$directory/sources.list" -o Dir::Etc::sourceparts=/dev/null \
        -o Dir::State::lists="$directory/lists" -o Dir::State::status=/dev/null \
        -o Dir::Cache="$directory" -o Dir::Cache::pkgcache=pkgcache.bin \
        -o Dir::Cache::srcpkgcache=srcpkgcache.bin -o Acquire::Languages=none \
        -o Acquire::GzipIndexes=false -o APT::Sandbox::User="$(id -un)" "${architecture[@]}" "$@"
}

# This machine's release, as lines for sources.list. Its point releases bring the security fixes.
own_suites() {
    local release
    release=$(source /etc/os-release && echo "${VERSION_CODENAME:-}")
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
        grep -E " $release (main|universe)\$" | sort -u | sed "s/^/$1 /"
}

# An index serves for a day, so that a second run is quick and an update is still noticed.
refresh_index() (
    local directory=$cache/apt/$1 kind=deb
    [[ $1 != source ]] || kind=deb-src
    mkdir -p "$directory"/{lists,archives}/partial && exec 9>"$directory/lock" && flock 9 || return
    [[ -z $(find "$directory" -maxdepth 1 -name fresh -mtime -1) ]] || return 0
    if ! command -v apt-get >/dev/null || ! own_suites $kind >"$directory/sources.list"; then
        echo "This needs Debian's packages. Run it on Debian, or in a Debian container." >&2
        return 1
    fi
    quietly with_index "$1" apt-get update --error-on=any && touch "$directory/fresh"
)

# package_files INDEX PACKAGE...: the names of their files, which hold the versions.
package_files() {
    local index=$1 verb=download
    shift
    [[ $index != source ]] || verb=source
    refresh_index "$index" &&
        (cd / && with_index "$index" apt-get -qq --print-uris $verb "$@") | awk '{ print $2 }'
}

# unpack_binaries ARCHITECTURE DIRECTORY PACKAGE...
unpack_binaries() (
    local index=$1 directory=$2 file
    shift 2
    refresh_index "$index" && mkdir -p "$directory" && cd "$directory" &&
        quietly with_index "$index" apt-get download "$@" || return
    for file in *.deb; do
        dpkg -x "$file" . && rm "$file" || return
    done
)

# unpack_source DIRECTORY PACKAGE: with Debian's patches applied.
unpack_source() (
    refresh_index source && mkdir -p "$1.download" && cd "$1.download" &&
        quietly with_index source apt-get source --download-only "$2" &&
        quietly dpkg-source --no-copy -x ./*.dsc "$1" && rm -r "$1.download"
)

# cached NAME KEY FUNCTION: prints a directory that `FUNCTION DIRECTORY` has filled. It is filled once
# for each KEY, which is any text, and deleted after 30 days without use.
cached() (
    local directory
    directory=$cache/$1-$(sha256sum <<<"$2" | cut -c-12)
    mkdir -p "$cache" && exec 9>"$cache/$1.lock" && flock 9 || return
    if [[ ! -f $directory/complete ]]; then
        rm -rf "$directory" && mkdir "$directory" && "$3" "$directory" >&2 9>&- || return
    fi
    touch "$directory/complete" "$directory"
    find "$cache" -maxdepth 1 -name "$1-*" -mtime +30 -exec rm -rf {} +
    echo "$directory"
)

# Sourced by scripts/bench. Sets BENCH_TREE to Debian's Linux source (1.5 GB, unpacked once) and
# BENCH_RG to conda-forge's ripgrep, or without micromamba the system's. Either may be set already.

if [[ -z ${BENCH_TREE:-} ]]; then
    BENCH_TREE=$root/build-bench/linux
    if [[ ! -d $BENCH_TREE/.git ]]; then
        install_missing 'linux-source=file:/usr/src/linux-source-*.tar.xz' xz-utils=xz git=git
        archives=(/usr/src/linux-source-*.tar.xz)
        mkdir -p "$BENCH_TREE"
        tar -xf "${archives[-1]}" -C "$BENCH_TREE" --strip-components=1
        # Debian's packaging ignores everything at the top.
        sed -i '\|^/\*$|d' "$BENCH_TREE/.gitignore"
        git init -q "$BENCH_TREE"
    fi
fi
if [[ -z ${BENCH_RG:-} ]] && command -v micromamba >/dev/null; then
    BENCH_RG=$root/build-bench/ripgrep/bin/rg
    [[ -x $BENCH_RG ]] ||
        quietly micromamba create -y -p "$root/build-bench/ripgrep" -c conda-forge ripgrep
fi

#!/usr/bin/env bash
# Builds a repository's tree from nothing, by applying the diff of each of its commits in turn.
#
#   history.sh EXECWORLD REPOSITORY
set -euo pipefail
execworld=$1 repository=$2
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

history() { git -c safe.directory='*' -C "$repository" "$@"; }

[[ -e $repository/.git ]] || { echo "this copy has no git history" && exit 77; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
umask 022
git init -q "$scratch/tree"
cd "$scratch/tree"

old=$(git write-tree)
history log --first-parent --reverse --max-count=300 --format=%T >../trees
while read -r new; do
    history diff --text --find-renames --find-copies "$old" "$new" >../patch
    # Some fuzzing inputs are not text, and git would leave them out without --text.
    options=()
    [[ $'\n'$(history diff --numstat "$old" "$new") != *$'\n-\t'* ]] || options=(--binary)
    [[ ! -s ../patch ]] || "$execworld" patch --no-sync "${options[@]}" <../patch >/dev/null
    git add --all --force
    [[ $(git write-tree) == "$new" ]] || { echo "the patch from $old gave another tree than $new" && exit 1; }
    old=$new
done <../trees
echo "$(wc -l <../trees) commits"

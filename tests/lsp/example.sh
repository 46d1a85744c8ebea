#!/bin/sh
# The example finds a definition through clangd, from a column that follows an emoji.
set -eu
launcher=$(realpath "$1")
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
cd "$dir"
printf 'int f(void);\nint g(void) { /*\360\237\230\200\360\237\230\200*/ return f(); }\n' > a.c
"$launcher" a.c 2 29 clangd > answer
cat answer
grep -q '"start":{"character":4,"line":0}' answer

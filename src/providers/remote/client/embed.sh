#!/bin/sh
# Usage: embed.sh SCRIPT. Prints a C file that holds the script, without comments or indentation.
set -eu

echo '#include "providers/remote/client/upload.h"'
echo 'const char ewi_install_script[] = {'
sed -e 's/^ *//' -e '/^#/d' -e '/^$/d' "$1" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
echo '0};'

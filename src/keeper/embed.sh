#!/bin/sh
# Usage: embed.sh PROGRAM INSTALLED_PATH. Prints the C file that image.h declares.
set -eu

bytes() {
    od -An -v -tu1 | sed 's/  */ /g; s/[0-9][0-9]*/&,/g'
}

echo '#include "keeper/image.h"'
echo 'const unsigned char ewi_keeper_image[] = {'
bytes <"$1"
echo '};'
echo 'const size_t ewi_keeper_image_size = sizeof ewi_keeper_image;'
echo 'const char ewi_keeper_installed_path[] = {'
printf '%s' "$2" | bytes | sed 's/[0-9][0-9]*/(char)&/g'
echo '0};'

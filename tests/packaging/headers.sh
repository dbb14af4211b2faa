#!/bin/sh
# usage: headers.sh INCLUDE_FOLDER LANGUAGE STANDARD COMPILER...
# Each public header compiles alone, and twice over.
set -eu
folder=$1 language=$2 standard=$3
shift 3
for header in "$folder"/gotrace/*.h; do
    printf '#include <gotrace/%s>\n' "${header##*/}" "${header##*/}" |
        "$@" -x "$language" -std="$standard" -I "$folder" -Wall -Wextra -Wpedantic -Werror -fsyntax-only -
done

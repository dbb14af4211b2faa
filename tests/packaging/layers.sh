#!/usr/bin/env bash
# usage: layers.sh COMPILER...
# scripts/check-layers passes a small sound tree, and names each fault that is put into it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"
compiler=("$@")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# put FILE LINE: adds a line to a file of the current tree.
put() {
    mkdir -p "$(dirname "$1")"
    echo "$2" >>"$1"
}

# The model's a.c calls b.c, which calls c.c.
mkdir "$work/sound"
cd "$work/sound"
for header in include/gotrace/{base,reader}.h src/{common/map,decoder/state,decoder/run,reader/state,reader/v1/v1}.h; do
    put "$header" ''
done
put src/common/map.h '#include <gotrace/base.h>'
put src/decoder/run.c '#include "decoder/state.h"'
put src/reader/state.h '#include "reader/v1/v1.h"'
put src/reader/seek.c '#include "reader/state.h"'
put src/reader/v1/order.c '#include <gotrace/reader.h>'
put cli/core/map.c '#include "common/map.h"'
put go/reader.go '// #include <gotrace/reader.h>'
put src/model/a.c 'int b(void); int a(void) { return b(); }'
put src/model/b.c 'int c(void); int b(void) { return c(); }'
put src/model/c.c 'int c(void) { return 0; }'

check() {
    local name entries=()
    for name in a b c; do
        "${compiler[@]}" -c "src/model/$name.c" -o "$name.o"
        entries+=("{\"directory\": \"$PWD\", \"file\": \"src/model/$name.c\", \"output\": \"$name.o\"}")
    done
    (IFS=, && echo "[${entries[*]}]") >compile_commands.json
    "$root/scripts/check-layers" . .
}

# refuses FILE LINE FINDING: with that line added, this is the only finding.
refuses() {
    local output
    cp -R "$work/sound" "$work/faulty"
    cd "$work/faulty"
    put "$1" "$2"
    ! output=$(check 2>&1) || die "'$2' passes in $1"
    [[ $output == *"$3"* && $output != *$'\n'* ]] || die "'$2' in $1 gives: $output"
    cd "$work"
    rm -r faulty
}

check
against='goes against the layers'
refuses src/common/map.h '#include "decoder/run.h"' "src/common/map.h:3: including src/decoder/run.h $against"
refuses src/common/map.h '#include "../decoder/run.h"' "$against"
refuses src/common/map.h '#include <gotrace/reader.h>' "$against"
refuses src/encoder/record.c '#include "decoder/run.h"' "$against"
refuses src/reader/merge.c '#include "reader/v1/v1.h"' "$against"
refuses src/reader/merge.c '#include "state.h"' "$against"
refuses include/gotrace/reader.h '#include "common/map.h"' "$against"
refuses cli/core/map.c '#include "decoder/run.h"' "$against"
refuses go/reader.go '// #include "../src/common/map.h"' "$against"
refuses src/reader/v3/order.c '' 'src/reader/v3/order.c: its folder is in no layer'
refuses src/writer/emit.c '#include "decoder/state.h"' 'src/decoder/state.h is private to its folder'
refuses src/model/c.c 'int a(void); int d(void) { return a(); }' 'a circle of calls: a.c -> b.c (b) -> c.c (c) -> a.c (a)'

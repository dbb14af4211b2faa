#!/bin/sh
# usage: no-allocator.sh NM OBJECT...
# The objects of the layers that live in the caller's memory reach no allocator, not even through another layer.
set -eu
nm=$1
shift
"$nm" -g -P "$@" | awk '
    $2 == "U" { wanted[$1] }
    NF > 1 && $2 != "U" { defined[$1] }
    END {
        if (!("gotrace_decoder_next" in defined)) { print "the decoder is not among the objects"; exit 1 }
        for (name in wanted) {
            allocates = name ~ /alloc$|^(free|reallocarray|(posix_)?memalign|mmap(64)?|s?brk|strn?dup|qsort)$/ ||
                        name ~ /asprintf|fopen|memstream|^XXH.*createState/
            if (name ~ /^__(asan|ubsan|sanitizer)/ || name in defined) continue
            if (allocates || name ~ /^(gt|gotrace)_/) { print "imported: " name; failed = 1 }
        }
        exit failed
    }'

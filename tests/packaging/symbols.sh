#!/usr/bin/env bash
# usage: symbols.sh NM SHARED_LIBRARY STATIC_LIBRARY
# The shared library exports the headers' functions, each with a version, and nothing else. The static one
# has no other global without the prefix gt_.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

exported=$("$1" -D -P --defined-only "$2" | awk '$2 != "A" { print $1 }')
diff <(public_functions) <(sed -n 's/@@GOTRACE_[0-9.]*$//p' <<<"$exported" | sort) ||
    die "the headers (<) and the exports (>) differ; after a change of the API, run scripts/abi --update"
! grep -v '@@GOTRACE_' <<<"$exported" || die "these exports have no version"

# Names that start with two underscores are the compiler's.
diff <(public_functions) <("$1" -g -P --defined-only "$3" | awk 'NF > 1 && $1 !~ /^(gt_|__)/ { print $1 }' | sort) ||
    die "the headers (<) and the static library's globals (>) differ; internal ones start with gt_"

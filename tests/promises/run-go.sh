#!/usr/bin/env bash
# usage: run-go.sh FOLDER
# Builds a release's Go program on today's package, and runs it.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

go_writes_v2 || { echo "skipped: this test needs Go 1.22 or later" && exit 77; }
cd "$1"
# Go's cache does not notice a change to the library's headers, but it does one to the flags.
headers=$(cat "$root"/include/gotrace/*.h | cksum | cut -d ' ' -f 1)
CGO_ENABLED=1 CGO_CPPFLAGS=-DGOTRACE_HEADERS=$headers exec go run . "$root/testdata"

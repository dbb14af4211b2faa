#!/usr/bin/env bash
# usage: run-go.sh FOLDER
# Builds a release's Go program on today's package, and runs it.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

go_writes_v2 || { echo "skipped: this test needs Go 1.22 or later" && exit 77; }
cd "$1"
CGO_ENABLED=1 exec go run . "$root/testdata"

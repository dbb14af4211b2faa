#!/bin/sh
# usage: run.sh MINOR PREFIX
# Runs the tests named TestPREFIX... under the race detector, or skips them before Go 1.MINOR.
set -eu
minor=$(go version 2>/dev/null | sed -n 's/.* go1\.\([0-9]*\).*/\1/p')
if [ "${minor:-0}" -lt "$1" ]; then
    echo "skipped: these tests need Go 1.$1 or later"
    exit 77
fi
cd "$(dirname "$0")"
export CGO_ENABLED=1
# The runtime reads this setting only at its start.
exec go test -race -vet=off -count=1 -v -run "^Test$2" -exec 'env GODEBUG=traceadvanceperiod=100000000' .

#!/bin/sh
# usage: skip.sh TOOL
echo "skipped: this test needs $1"
exit 77

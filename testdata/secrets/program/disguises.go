package main

import _ "unsafe" // For go:linkname.

// Its name looks standard, and its file does not.
//
//go:linkname disguised time.s3cr3tDisguised
//go:noinline
func disguised() { nap() }

// The reverse.
//
//go:noinline
//line /tmp/s3cr3t-build/go/src/runtime/s3cr3t.go:31337
func s3cr3tMoved() { nap() }

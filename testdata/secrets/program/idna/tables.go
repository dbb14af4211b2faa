// Package idna is vendored, and has the name of a package that the standard library vendors too.
package idna

import "time"

//go:noinline
func S3cr3tVendored() { time.Sleep(time.Millisecond) }

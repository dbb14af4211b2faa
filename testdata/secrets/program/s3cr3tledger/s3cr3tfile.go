// Package s3cr3tledger belongs to a module whose name has no dot.
package s3cr3tledger

import "sync"

type S3cr3tAccount struct{ sync.Mutex }

//go:noinline
func (a *S3cr3tAccount) S3cr3tPost(work func()) {
	a.Lock()
	defer a.Unlock()
	work()
}

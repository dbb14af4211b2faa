// Command billing writes a trace with the word s3cr3t in every place where a program can leave one.
package main

import (
	"context"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"slices"
	"sync"
	"time"

	"billing/s3cr3tledger"

	"golang.org/x/net/idna"
)

type s3cr3tType struct{ s3cr3tField int }

var s3cr3tHeap []*s3cr3tType

var calls = []func(){idna.S3cr3tVendored, s3cr3tGeneric, s3cr3tInlined, disguised, s3cr3tMoved, s3cr3tSpin}

func nap() { time.Sleep(time.Millisecond) }

// The library's generic code, with the program's type.
func s3cr3tGeneric() {
	s3cr3tHeap = []*s3cr3tType{{2}, {1}}
	slices.SortFunc(s3cr3tHeap, func(a, b *s3cr3tType) int {
		nap()
		return a.s3cr3tField - b.s3cr3tField
	})
}

// The library's closure is named after this function.
func s3cr3tInlined() { sync.OnceFunc(nap)() }

func s3cr3tSpin() {
	for start := time.Now(); time.Since(start) < 40*time.Millisecond; {
	}
}

func s3cr3tWorker(ctx context.Context, account *s3cr3tledger.S3cr3tAccount, done chan<- bool) {
	defer trace.StartRegion(ctx, "s3cr3t region").End()
	trace.Log(ctx, "s3cr3t key", "s3cr3t value")
	account.S3cr3tPost(nap)
	done <- true
}

func s3cr3tRequest(ctx context.Context) {
	ctx, task := trace.NewTask(ctx, "s3cr3t task")
	defer task.End()
	trace.Log(ctx, "s3cr3t bytes", "s3cr3t \xff\x00\x1b[2J")
	// These pass for a stand-in, and for the runtime's own texts.
	trace.Log(ctx, "task-1", "chan receive")
	trace.WithRegion(ctx, "runtime.s3cr3t", nap)

	var account s3cr3tledger.S3cr3tAccount
	done := make(chan bool)
	for i := 0; i < 3; i++ {
		go s3cr3tWorker(ctx, &account, done)
	}
	for i := 0; i < 3; i++ {
		<-done
	}
	for _, call := range calls {
		call()
	}
	runtime.GC()
}

func main() {
	go func() { select {} }() // It has only a status in the trace.
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		log.Fatal(err)
	}
	if err := trace.Start(os.Stdout); err != nil {
		log.Fatal(err)
	}
	pprof.Do(context.Background(), pprof.Labels("s3cr3t label", "s3cr3t"), s3cr3tRequest)
	trace.Stop()
}

// Causes records a trace of twenty requests, of which the twelfth is slow for a known reason.
//
//	causes SCENARIO FILE
package main

import (
	"context"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"time"
)

// Long beside anything that a busy machine adds.
const delay = 400 * time.Millisecond

// A scenario prepares a request, and returns its work.
var scenarios = map[string]func(slow bool) func(context.Context){
	"fan-out":   fanOut,
	"locks":     lockChain,
	"condition": condition,
	"busy":      busyWorker,
	"procs":     tooFewProcs,
	"assists":   assists,
	"leak":      leak,
}

func sleepIf(slow bool) {
	if slow {
		time.Sleep(delay)
	}
}

func quickShard(done *sync.WaitGroup) {
	defer done.Done()
	time.Sleep(time.Millisecond)
}

func slowShard(ctx context.Context, done *sync.WaitGroup) {
	defer done.Done()
	defer trace.StartRegion(ctx, "scan").End()
	trace.Log(ctx, "shard", "cold")
	time.Sleep(delay)
}

func fanOut(slow bool) func(context.Context) {
	return func(ctx context.Context) {
		var done sync.WaitGroup
		for shard := 0; shard < 8; shard++ {
			done.Add(1)
			if slow && shard == 3 {
				go slowShard(ctx, &done)
			} else {
				go quickShard(&done)
			}
		}
		done.Wait()
	}
}

func flushJournal(journal *sync.Mutex, held chan<- bool) {
	journal.Lock()
	defer journal.Unlock()
	held <- true
	time.Sleep(delay)
}

func updateIndex(index, journal *sync.Mutex, held chan<- bool) {
	index.Lock()
	defer index.Unlock()
	held <- true
	journal.Lock()
	defer journal.Unlock()
}

func lockChain(slow bool) func(context.Context) {
	var index, journal sync.Mutex
	if slow {
		held := make(chan bool)
		go flushJournal(&journal, held)
		<-held
		go updateIndex(&index, &journal, held)
		<-held
	}
	return func(context.Context) {
		index.Lock()
		defer index.Unlock()
	}
}

func loadConfig(loaded *sync.Cond, ready *bool, slow bool) {
	sleepIf(slow)
	loaded.L.Lock()
	defer loaded.L.Unlock()
	*ready = true
	loaded.Broadcast()
}

func condition(slow bool) func(context.Context) {
	return func(context.Context) {
		loaded, ready := sync.NewCond(new(sync.Mutex)), false
		loaded.L.Lock()
		defer loaded.L.Unlock()
		go loadConfig(loaded, &ready, slow)
		for !ready {
			loaded.Wait()
		}
	}
}

func crunch(result chan<- int, slow bool) {
	var stop atomic.Bool
	stop.Store(!slow)
	time.AfterFunc(delay, func() { stop.Store(true) })
	rounds := 0
	for !stop.Load() {
		rounds++
	}
	result <- rounds
}

func busyWorker(slow bool) func(context.Context) {
	return func(context.Context) {
		result := make(chan int)
		go crunch(result, slow)
		<-result
	}
}

func hog(stop *atomic.Bool) {
	runtime.Gosched() // Go 1.19 would name the goroutine after an inlined call at its very start.
	for !stop.Load() {
	}
}

func tooFewProcs(slow bool) func(context.Context) {
	runtime.GOMAXPROCS(1)
	var stop atomic.Bool
	for i := 0; slow && i < 8; i++ {
		go hog(&stop)
	}
	return func(context.Context) {
		defer stop.Store(true)
		for start := time.Now(); slow && time.Since(start) < delay; {
			runtime.Gosched()
		}
	}
}

type node struct {
	next    *node
	payload [3]*node
}

var live *node
var garbage []byte

func buildReply() {
	for start := time.Now(); time.Since(start) < delay; {
		garbage = make([]byte, 256<<10)
	}
}

// With much to mark, little room to grow and one proc, whoever allocates does most of the marking.
func assists(slow bool) func(context.Context) {
	runtime.GOMAXPROCS(1)
	for i := 0; slow && i < 1000000; i++ {
		live = &node{next: live}
	}
	return func(context.Context) {
		if slow {
			defer debug.SetGCPercent(debug.SetGCPercent(2))
			buildReply()
			live = nil
		}
	}
}

func awaitReply(reply <-chan int) {
	<-reply
}

func leak(bool) func(context.Context) {
	return func(context.Context) {
		for i := 0; i < 10; i++ {
			go awaitReply(make(chan int))
		}
		time.Sleep(delay / 20)
	}
}

func main() {
	if len(os.Args) != 3 || scenarios[os.Args[1]] == nil {
		log.Fatal("usage: causes SCENARIO FILE")
	}
	file, err := os.Create(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	runtime.GOMAXPROCS(4)
	if err := trace.Start(file); err != nil {
		log.Fatal(err)
	}
	defer trace.Stop()
	for i := 1; i <= 20; i++ {
		work := scenarios[os.Args[1]](i == 12)
		ctx, task := trace.NewTask(context.Background(), "request")
		work(ctx)
		task.End()
	}
}

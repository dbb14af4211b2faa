// Command in-process runs the workload's server scenario under a recorder. It prints the share of the process's
// CPU time that the recorder's thread takes, and memory as time goes by. It needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"gotrace"
)

const everyKind = "goroutines>+25%,min=1000 heap>1GiB gcheap>+100%,min=100MiB cpu>200% threads>500 " +
	"stw>1s sched>1s syscall>1s block:sync>1s assist>1s region>1s task>1s log:error"

func cpuTime(who int) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(who, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func residentBytes() uint64 {
	var size, resident uint64
	status, err := os.ReadFile("/proc/self/statm")
	if err == nil {
		_, err = fmt.Sscan(string(status), &size, &resident)
	}
	if err != nil {
		log.Fatal(err)
	}
	return resident * uint64(os.Getpagesize())
}

func mib(bytes uint64) float64 { return float64(bytes) / (1 << 20) }

func main() {
	duration := flag.Duration("for", 20*time.Second, "how long to run")
	maxSize := flag.Int64("max-size", 16<<20, "the recorder's cap")
	rules := flag.String("rules", everyKind, "the rules, between spaces")
	flag.Parse()

	const rusageThread = 1
	var own, all time.Duration
	var last *gotrace.Snapshot
	recorder, err := gotrace.StartRecorder(gotrace.RecorderOptions{
		Rules:   strings.Fields(*rules),
		MaxSize: *maxSize,
		MaxAge:  time.Hour, // so that only the cap holds memory down
		OnSnapshot: func(snapshot *gotrace.Snapshot) error { // This runs on the recorder's thread.
			own, all, last = cpuTime(rusageThread), cpuTime(syscall.RUSAGE_SELF), snapshot
			return nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for {
			server(1 << 20)
		}
	}()

	const samples = 10
	fmt.Printf("%s, GOMAXPROCS=%d, cap %.1f MiB\n", runtime.Version(), runtime.GOMAXPROCS(0), mib(uint64(*maxSize)))
	fmt.Println("    time  generations  dropped  recorder MiB  process MiB")
	for i := time.Duration(1); i <= samples; i++ {
		time.Sleep(*duration / samples)
		stats := recorder.Stats()
		fmt.Printf("%8v %12d %8d %13.1f %12.1f\n", *duration*i/samples, stats.Generations, stats.Dropped,
			mib(stats.Memory), mib(residentBytes()))
	}
	recorder.Request("the end")
	if err := recorder.Stop(); err != nil || last == nil {
		log.Fatal("no last snapshot: ", err)
	}
	fmt.Printf("last snapshot: %.1f MiB over %v\n", mib(uint64(last.Size)), last.Duration.Round(time.Millisecond))
	fmt.Printf("recorder's thread: %v of %v CPU time, %.2f%%\n", own.Round(time.Millisecond),
		all.Round(time.Millisecond), 100*float64(own)/float64(all))
}

// Command service is a small shop with two faults, and a recorder that catches each.
//
//	go run . -record traces
//	curl 'localhost:6060/checkout?item=rare'     # a slow request
//	curl 'localhost:6060/notify?customers=500'   # a goroutine leak; wait ten seconds after the start
//
// Without -record, the command catches them from outside:
//
//	gotrace watch http://localhost:6060 --dir traces --when 'region:checkout>200ms' --when 'goroutines>+25%,min=100'
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"os/signal"
	"runtime/trace"
	"strconv"
	"syscall"
	"time"

	"gotrace"
)

func checkout(w http.ResponseWriter, r *http.Request) {
	defer trace.StartRegion(r.Context(), "checkout").End()
	if r.FormValue("item") == "rare" {
		askWarehouse()
	}
	fmt.Fprintln(w, "sold")
}

func askWarehouse() {
	time.Sleep(400 * time.Millisecond)
}

// notify waits for the first receipt only, so the other senders block for ever.
func notify(w http.ResponseWriter, r *http.Request) {
	customers, err := strconv.Atoi(r.FormValue("customers"))
	if err != nil || customers < 1 || customers > 10000 {
		http.Error(w, "customers must be from 1 to 10000", http.StatusBadRequest)
		return
	}
	receipts := make(chan int)
	for customer := 0; customer < customers; customer++ {
		go sendMail(customer, receipts)
	}
	fmt.Fprintln(w, "notified", <-receipts)
}

func sendMail(customer int, receipts chan<- int) {
	receipts <- customer
}

func record(folder string) (*gotrace.Recorder, error) {
	return gotrace.StartRecorder(gotrace.RecorderOptions{
		Rules: []string{"region:checkout>200ms", "goroutines>+25%,min=100"},
		OnSnapshot: func(snapshot *gotrace.Snapshot) error {
			path, err := snapshot.Save(folder)
			if err == nil {
				fmt.Println(snapshot.Reports[0].Rule, path)
			}
			return err
		},
	})
}

func main() {
	address := flag.String("listen", "localhost:6060", "the address to serve")
	folder := flag.String("record", "", "record in this process, and save snapshots in this folder")
	flag.Parse()
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	if *folder != "" {
		recorder, err := record(*folder)
		if err != nil {
			log.Fatal(err)
		}
		defer recorder.Stop()
	}
	http.HandleFunc("/checkout", checkout)
	http.HandleFunc("/notify", notify)
	fmt.Printf("http://%s\n", listener.Addr())
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	<-interrupted.Done()
}

// A first program on the package, which scripts/check-go builds outside the checkout. It converts the trace on its
// standard input, and prints how many tasks that has.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"gotrace"
)

func main() {
	var converted bytes.Buffer
	if _, err := gotrace.Convert(&converted, os.Stdin, nil); err != nil {
		log.Fatal(err)
	}
	file, err := gotrace.OpenReader(&converted, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	tasks := 0
	file.Spans(gotrace.SpanTask)(func(_ gotrace.Span, err error) bool {
		if err != nil {
			log.Fatal(err)
		}
		tasks++
		return true
	})
	fmt.Println(tasks, "tasks")
}

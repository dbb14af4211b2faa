package tests

import (
	"bytes"
	"errors"
	"go/build"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gotrace"
)

// generation is how long run.sh makes one.
const generation = 100 * time.Millisecond

func hasRelease(release string) bool {
	return strings.Contains(strings.Join(build.Default.ReleaseTags, " ")+" ", release+" ")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failsWith(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Fatalf("got %v, not %v", err, kind)
	}
}

// same compares two lists that are not empty.
func same[T comparable](t *testing.T, what string, got, want []T) {
	t.Helper()
	for i := range want {
		if i < len(got) && got[i] != want[i] {
			t.Fatalf("%s: item %d is %v, not %v", what, i, got[i], want[i])
		}
	}
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: %d items, and %d are wanted", what, len(got), len(want))
	}
}

func testdataPath(name string) string { return filepath.Join("../../testdata", name) }

func testdata(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(testdataPath(name))
	must(t, err)
	return data
}

// command returns the output of the gotrace command, which has the meson build of the library.
func command(t *testing.T, input []byte, arguments ...string) []byte {
	t.Helper()
	run := exec.Command(os.Getenv("GOTRACE_COMMAND"), arguments...)
	run.Stdin = bytes.NewReader(input)
	output, err := run.Output()
	if err != nil {
		t.Fatalf("gotrace %v: %v", arguments, err)
	}
	return output
}

// each is a range loop for any release of Go. It returns the sequence's failure.
func each[T any](sequence func(func(T, error) bool), body func(T)) (failure error) {
	sequence(func(item T, err error) bool {
		if failure = err; err == nil {
			body(item)
		}
		return true
	})
	return failure
}

func open(t *testing.T, source io.Reader, options *gotrace.ReaderOptions) *gotrace.File {
	t.Helper()
	file, err := gotrace.OpenReader(source, options)
	must(t, err)
	t.Cleanup(func() { must(t, file.Close()) })
	return file
}

func openTestdata(t *testing.T, name string, options *gotrace.ReaderOptions) *gotrace.File {
	t.Helper()
	return open(t, bytes.NewReader(testdata(t, name)), options)
}

func await(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(generation / 10) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for ", what)
		}
	}
}

// parsedByGo returns the events of a trace as Go's own reader prints them, and fails if that refuses it.
func parsedByGo(t *testing.T, path string) string {
	t.Helper()
	mode := "-d=1"
	if hasRelease("go1.24") {
		mode = "-d=parsed"
	}
	events, err := exec.Command("go", "tool", "trace", mode, path).CombinedOutput()
	if err != nil {
		t.Fatalf("go tool trace %s: %v\n%.2000s", path, err, events)
	}
	return string(events)
}

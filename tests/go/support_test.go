package tests

import (
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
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

func testdata(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../testdata", name))
	must(t, err)
	return data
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

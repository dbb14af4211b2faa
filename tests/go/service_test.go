package tests

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

type output struct {
	lock sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.lock.Lock()
	defer o.lock.Unlock()
	return o.text.String()
}

type process struct {
	*exec.Cmd
	out, err output
}

func launch(t *testing.T, program string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...)}
	p.Stdout, p.Stderr = &p.out, &p.err
	must(t, p.Start())
	t.Cleanup(func() { p.Process.Kill() })
	return p
}

func (p *process) awaitLines(t *testing.T, count int) {
	t.Helper()
	await(t, p.Path+" to print", func() bool { return strings.Count(p.out.String(), "\n") >= count })
}

func (p *process) awaitMessage(t *testing.T, part string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Log(&p.err)
		}
	}()
	await(t, part, func() bool { return strings.Contains(p.err.String(), part) })
}

func (p *process) end(t *testing.T) {
	t.Helper()
	must(t, p.Process.Signal(syscall.SIGTERM))
	if err := p.Wait(); err != nil {
		t.Fatalf("%s: %v\n%s", p.Path, err, &p.err)
	}
}

func startService(t *testing.T, args ...string) (service *process, url string) {
	program := filepath.Join(t.TempDir(), "service")
	build := exec.Command("go", "build", "-race", "-buildvcs=false", "-o", program, ".")
	build.Dir = "../../examples/recorder/service"
	if text, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	service = launch(t, program, append([]string{"-listen", "127.0.0.1:0"}, args...)...)
	service.awaitLines(t, 1)
	return service, strings.TrimSpace(service.out.String())
}

func startWatch(t *testing.T, url, folder string) *process {
	return launch(t, os.Getenv("GOTRACE_COMMAND"), "watch", url, "--dir", folder,
		"--when", "region:checkout>200ms", "--when", "goroutines>+25%,min=100")
}

func get(t *testing.T, url string) {
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", url, body)
	}
}

// shop makes ordinary requests for longer than a warm-up.
func shop(t *testing.T, url string) {
	for i := 0; i < 40; i++ {
		get(t, url+"/checkout?item=plain")
		get(t, url+"/notify?customers=1")
		time.Sleep(generation / 2)
	}
}

func snapshotsIn(t *testing.T, folder string, want int) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, "*"))
	if err != nil || len(paths) != want {
		t.Fatalf("the folder has %q, not %d files", paths, want)
	}
	return paths
}

var checkoutEvent = regexp.MustCompile(`G=(\d+) Region(Begin|End) Time=(\d+) .*Type="checkout"`)

// longestCheckout counts one that is still open as lasting to the trace's end.
func longestCheckout(events string) (longest time.Duration) {
	since := map[string]int64{}
	finish := func(goroutine, at string) {
		end, _ := strconv.ParseInt(at, 10, 64)
		if start, ok := since[goroutine]; ok && time.Duration(end-start) > longest {
			longest = time.Duration(end - start)
		}
		delete(since, goroutine)
	}
	for _, match := range checkoutEvent.FindAllStringSubmatch(events, -1) {
		if finish(match[1], match[3]); match[2] == "Begin" {
			since[match[1]], _ = strconv.ParseInt(match[3], 10, 64)
		}
	}
	last := strings.Fields(events[strings.LastIndex(events, " Time=")+len(" Time="):])[0]
	for goroutine := range since {
		finish(goroutine, last)
	}
	return longest
}

// plantFaults expects no snapshot of ordinary work, and one of each fault, with its cause inside.
func plantFaults(t *testing.T, url, folder string, end func()) {
	shop(t, url)
	snapshotsIn(t, folder, 0)
	get(t, url+"/checkout?item=rare")
	shop(t, url)
	get(t, url+"/notify?customers=500")
	shop(t, url)
	end()
	paths := snapshotsIn(t, folder, 2)
	slow, leak := parsedByGo(t, paths[0]), parsedByGo(t, paths[1])
	if longest := longestCheckout(slow); !strings.HasSuffix(paths[0], "-region.trace") ||
		longest < 200*time.Millisecond || !strings.Contains(slow, "main.askWarehouse") {
		t.Errorf("%s lacks the slow request; its longest is %v", paths[0], longest)
	}
	// The generation that fires may hold only the start of the leak, but enough to reach the rule's min.
	born, died := strings.Count(leak, "NotExist->Runnable"), strings.Count(leak, "Running->NotExist")
	if !strings.HasSuffix(paths[1], "-goroutines.trace") || born-died < 70 || !strings.Contains(leak, "main.notify") {
		t.Errorf("%s lacks the leak", paths[1])
	}
	t.Logf("the longest checkout takes %v; %d goroutines start and %d end", longestCheckout(slow), born, died)
}

func TestServiceRecordsItself(t *testing.T) {
	folder := t.TempDir()
	service, url := startService(t, "-record", folder)
	plantFaults(t, url, folder, func() { service.end(t) })
	if service.err.String() != "" {
		t.Error(&service.err)
	}
}

func TestWatchRecordsTheService(t *testing.T) {
	folder := t.TempDir()
	_, url := startService(t)
	watch := startWatch(t, url, folder)
	plantFaults(t, url, folder, func() { watch.awaitLines(t, 2); watch.end(t) })
	lines := json.NewDecoder(strings.NewReader(watch.out.String()))
	for _, path := range snapshotsIn(t, folder, 2) {
		var line struct {
			File    string
			Bytes   int64
			Reports []struct{ Reading, Threshold float64 }
		}
		must(t, lines.Decode(&line))
		file, err := os.Stat(path)
		must(t, err)
		if line.File != path || line.Bytes != file.Size() || line.Reports[0].Reading <= line.Reports[0].Threshold {
			t.Errorf("%s has the line %+v", path, line)
		}
	}
	messages := `^gotrace: connected, and receiving a trace
gotrace: a snapshot for region:.*: gotrace explain .* --goroutine .*
gotrace: a snapshot for goroutines>.*: gotrace summary .*
$`
	if !regexp.MustCompile(messages).MatchString(watch.err.String()) {
		t.Error(&watch.err)
	}
}

func TestWatchReconnects(t *testing.T) {
	service, url := startService(t, "-record", t.TempDir())
	watch := startWatch(t, url+"/debug/pprof/trace?seconds=0.3", t.TempDir())
	watch.awaitMessage(t, "the server answered 500: Could not enable tracing")
	watch.awaitMessage(t, "trying again in 400")
	service.end(t)
	startService(t, "-listen", strings.TrimPrefix(url, "http://"))
	for lines := 1; lines <= 2; lines++ {
		must(t, watch.Process.Signal(syscall.SIGUSR1))
		watch.awaitLines(t, lines)
		time.Sleep(4 * generation)
	}
	watch.end(t)
}

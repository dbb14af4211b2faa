package tests

// `gotrace watch` against servers that misbehave. service_test.go has it beside a real one.

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// inTurn gives each request to the next handler, and the rest to the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var requests atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		if i := int(requests.Add(1)); i < len(handlers) {
			handlers[i-1](w, r)
		} else {
			handlers[len(handlers)-1](w, r)
		}
	}
}

func answer(status int, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		w.Write(body)
	}
}

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func stallAfter(status int, body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		answer(status, body)(w, r)
		w.(http.Flusher).Flush()
		stall(w, r)
	}
}

// liveTrace sends one generation, and keeps the connection open.
func liveTrace(t *testing.T) http.HandlerFunc {
	return stallAfter(http.StatusOK, testdata(t, "go1.26/tour.trace"))
}

func serveOn(t *testing.T, network, address string, handler http.HandlerFunc) string {
	listener, err := net.Listen(network, address)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

func serve(t *testing.T, handlers ...http.HandlerFunc) string {
	return serveOn(t, "tcp", "127.0.0.1:0", inTurn(handlers...))
}

// watchAll prints a line for each generation.
func watchAll(t *testing.T, url string, args ...string) *process {
	return launch(t, os.Getenv("GOTRACE_COMMAND"),
		append([]string{"watch", url, "--dir", t.TempDir(), "--when", "goroutines>0,cooldown=0"}, args...)...)
}

func (p *process) mustFail(t *testing.T, status int, message string) {
	t.Helper()
	p.awaitMessage(t, message)
	if p.Wait(); p.ProcessState.ExitCode() != status {
		t.Errorf("%v, not %d: %s", p.ProcessState, status, &p.err)
	}
}

func TestWatchGivesUpOnAURLThatNeverWorked(t *testing.T) {
	watches := map[string]*process{}
	for want, handler := range map[string]http.HandlerFunc{
		"Go 1.22":               answer(http.StatusOK, testdata(t, "go1.21/tour.trace")),
		"Please sign in":        answer(http.StatusOK, []byte("<html>Please sign in</html>")),
		"empty":                 answer(http.StatusOK, nil),
		`403: keep \x1b[31mout`: answer(http.StatusForbidden, []byte("keep \x1b[31mout\n")),
		"401; give a token":     answer(http.StatusUnauthorized, nil),
	} {
		watches[want] = watchAll(t, serve(t, handler))
	}
	for want, watch := range watches {
		if watch.mustFail(t, 1, want); strings.Contains(watch.err.String(), "connected") {
			t.Error(&watch.err)
		}
	}
}

func TestWatchNoticesAStall(t *testing.T) {
	trickle := func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
		for ; r.Context().Err() == nil; time.Sleep(3 * generation) {
			io.WriteString(w, ".")
			w.(http.Flusher).Flush()
		}
	}
	for want, handler := range map[string]http.HandlerFunc{
		"has sent no trace for 1":     stall,
		"has sent nothing more for 1": stallAfter(http.StatusOK, testdata(t, "go1.26/tour.trace")[:1000]),
		"answered 503: busy; trying":  stallAfter(http.StatusServiceUnavailable, []byte("busy")),
		"answered 502: .":             trickle,
	} {
		watch := watchAll(t, serve(t, handler, liveTrace(t)), "--timeout", "1s")
		watch.awaitMessage(t, want)
		watch.awaitLines(t, 1)
		watch.end(t)
	}
}

func TestWatchOutlastsMaintenance(t *testing.T) {
	page := answer(http.StatusOK, []byte("<html>Back soon</html>"))
	whole := answer(http.StatusOK, testdata(t, "go1.26/tour.trace"))
	for _, handlers := range [][]http.HandlerFunc{
		{page, whole, liveTrace(t)},
		{whole, page, answer(http.StatusNotFound, nil), answer(http.StatusFound, nil), liveTrace(t)},
	} {
		watch := watchAll(t, serve(t, handlers...))
		watch.awaitLines(t, 2)
		watch.end(t)
		if said := watch.err.String(); !strings.Contains(said, "Back soon") || strings.Count(said, "connected") != 2 {
			t.Error(said)
		}
	}
}

func TestWatchSparesAServerThatEndsAtOnce(t *testing.T) {
	trace := testdata(t, "go1.26/tour.trace")
	for _, body := range [][]byte{trace, trace[:1000], trace[:16]} {
		watch := watchAll(t, serve(t, answer(http.StatusOK, body)))
		watch.awaitMessage(t, "trying again in 800")
		watch.end(t)
	}
}

func TestWatchUsesAProxyButNotForLoopback(t *testing.T) {
	t.Setenv("http_proxy", serve(t, answer(http.StatusForbidden, []byte("from the proxy"))))
	t.Setenv("no_proxy", "")
	t.Setenv("NO_PROXY", "")
	url := serve(t, liveTrace(t))
	for _, host := range []string{"127.0.0.1", "localhost", "LocalHost", "[::ffff:127.0.0.1]"} {
		watch := watchAll(t, strings.Replace(url, "127.0.0.1", host, 1))
		watch.awaitMessage(t, "connected")
		watch.end(t)
	}
	watchAll(t, "http://127.0.0.1.invalid").mustFail(t, 1, "from the proxy")
}

func TestWatchNamesUnmatchedRulesWhileItRuns(t *testing.T) {
	url := serve(t, stallAfter(http.StatusOK, bytes.Repeat(testdata(t, "go1.26/tour.trace"), 10)))
	watch := watchAll(t, url, "--when", "region:chekout>1s")
	watch.awaitMessage(t, "nothing has matched the name in the rule region:chekout>1s")
	watch.end(t)
}

func needsToken(t *testing.T, token string, then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+token && r.Header.Get("X-Team") == "shop" {
			then(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

func headerFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "headers")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return "@" + path
}

func TestWatchSendsHeaders(t *testing.T) {
	url := serve(t, needsToken(t, "secret", liveTrace(t)))
	for _, args := range [][]string{
		{"--header", "Authorization: Bearer secret", "--header", "X-Team:shop"},
		{"--header", headerFile(t, "Authorization: Bearer secret\n"), "--header", "X-Team: shop"},
		{"--header", headerFile(t, "\ufeffAuthorization: Bearer secret \r\n \r\nX-Team: shop")},
		{"--header", headerFile(t, "Authorization: Bearer secret\rX-Team: shop\r")},
	} {
		watch := watchAll(t, url, args...)
		watch.awaitLines(t, 1)
		watch.end(t)
	}
	for _, bad := range []struct {
		header, message string
		status          int
	}{
		{"Bearer secret", "number 1 is not of the form NAME: VALUE", 2},
		{"Authorization: ", "has no value", 2},
		{"A: secret\r\nB: c", "line break", 2},
		{headerFile(t, "A: b\r\n\r\nsecret\r\n"), "line 3 is not of the form", 1},
		{headerFile(t, "\xff\xfeA\x00:\x00b\x00"), "UTF-16", 1},
		{headerFile(t, "\n"), "holds no header", 1},
		{headerFile(t, "") + "-missing", "No such file", 1},
	} {
		watch := watchAll(t, url, "--header", bad.header)
		if watch.mustFail(t, bad.status, bad.message); strings.Contains(watch.err.String(), "secret") {
			t.Error("the token is shown: ", &watch.err)
		}
	}
}

func TestWatchTakesARenewedToken(t *testing.T) {
	file := headerFile(t, "X-Team: shop\nAuthorization: Bearer old")
	url := serve(t, needsToken(t, "old", answer(http.StatusOK, testdata(t, "go1.26/tour.trace"))),
		needsToken(t, "new", liveTrace(t)))
	watch := watchAll(t, url, "--header", file)
	watch.awaitMessage(t, "answered 401")
	must(t, os.WriteFile(file[1:], []byte("X-Team: shop\nAuthorization: Bearer new"), 0o600))
	watch.awaitLines(t, 2)
	watch.end(t)
}

func TestWatchConnectsToAUnixSocket(t *testing.T) {
	url := serve(t, answer(http.StatusForbidden, []byte("not the socket")))
	for _, path := range []string{filepath.Join(t.TempDir(), "s"), fmt.Sprint("@gotrace-test-", os.Getpid())} {
		t.Run("", func(t *testing.T) {
			watch := watchAll(t, url, "--unix-socket", path)
			watch.awaitMessage(t, "cannot connect to "+path)
			serveOn(t, "unix", path, liveTrace(t))
			defer watch.end(t)
			watch.awaitLines(t, 1)
		})
	}
	watchAll(t, url, "--unix-socket", strings.Repeat("x", 200)).mustFail(t, 2, "takes a path of 1 to")
}

func TestWatchKeepsItsSocketsAndSignalsFromTheHook(t *testing.T) {
	watch := watchAll(t, serve(t, liveTrace(t)), "--", "sh", "-c",
		`ls -l /proc/self/fd/; sh -c 'kill -PIPE $$'; echo "status $?."`)
	watch.awaitMessage(t, "status ")
	watch.end(t)
	said := watch.err.String()
	// ls opens the folder as 3.
	if !strings.Contains(said, "status 141.") || len(regexp.MustCompile(` \d+ -> `).FindAllString(said, -1)) != 4 {
		t.Error(said)
	}
}

func TestWatchAloneLoadsLibcurl(t *testing.T) {
	folder, url := t.TempDir(), serve(t, liveTrace(t))
	standIn := filepath.Join(folder, "libcurl.so.4")
	other := os.Getenv("GOTRACE_LIBRARY")
	t.Setenv("LD_LIBRARY_PATH", folder)

	must(t, os.WriteFile(standIn, nil, 0o600))
	piped := exec.Command(os.Getenv("GOTRACE_COMMAND"), "watch", "-", "--dir", t.TempDir(), "--when", "log")
	piped.Stdin = bytes.NewReader(testdata(t, "go1.26/tour.trace"))
	must(t, piped.Run())
	watchAll(t, url).mustFail(t, 1, "watching a URL needs the library libcurl.so.4; install it")

	must(t, os.Remove(standIn))
	must(t, os.Symlink(other, standIn))
	watchAll(t, url).mustFail(t, 1, "needs a newer libcurl.so.4: this one lacks curl_")
}

package tests

import (
	"bytes"
	"fmt"
	"math/rand"
	"strings"
	"testing"

	"gotrace"
)

func TestSynthGivesTheBytesOfTheCommand(t *testing.T) {
	for _, release := range releases {
		for _, avoid := range []string{"huge-goroutine-ids,long-gaps", "all"} {
			trace, err := gotrace.Generate(7, &gotrace.GenerateOptions{
				Version: release, Events: 300, Avoid: strings.Split(avoid, ",")})
			must(t, err)
			same(t, fmt.Sprint(release, " without ", avoid), trace,
				command(t, nil, "gen", "--seed=7", "--events=300", "--avoid", avoid, "--to", fmt.Sprint("1.", release), "-o", "-"))
		}
	}
	_, err := gotrace.Generate(1, &gotrace.GenerateOptions{Avoid: []string{"gaps"}})
	if failsWith(t, err, gotrace.ErrMisuse); !strings.Contains(err.Error(), "long-gaps") {
		t.Errorf("%v lists no corner", err)
	}
}

func TestSynthMakesAValidTraceOfAnyBytes(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	var counts []int
	for _, size := range []int{0, 1, 1000, 5000} {
		data := make([]byte, size)
		random.Read(data)
		trace, err := gotrace.GenerateFromBytes(data, nil)
		must(t, err)
		counts = append(counts, len(marks(t, open(t, bytes.NewReader(trace), strict))))
	}
	if counts[0] >= counts[2] || counts[2] >= counts[3] {
		t.Errorf("more bytes do not give more events: %v", counts)
	}
}

func TestSynthMutatesACopy(t *testing.T) {
	for _, source := range [][]byte{nil, testdata(t, "go1.21/busy.trace"), testdata(t, "go1.26/busy.trace")} {
		original := append([]byte(nil), source...)
		for seed := uint64(0); seed < 20; seed++ {
			mutant, err := gotrace.Mutate(source, seed)
			must(t, err)
			must(t, pour(newDecoder(func(*gotrace.Event) {}), mutant, len(mutant)))
			if bytes.Equal(mutant, source) || !bytes.Equal(source, original) {
				t.Fatalf("seed %d changed the source, or nothing", seed)
			}
		}
	}
}

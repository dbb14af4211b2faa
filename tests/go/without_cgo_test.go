//go:build !cgo

package tests

import (
	"io"
	"strings"
	"testing"

	"gotrace"
)

func second[T any](_ T, err error) error { return err }

func TestWithoutCgoNothingStarts(t *testing.T) {
	for i, err := range []error{
		second(gotrace.Open(testdataPath("go1.26/tour.trace"), nil)),
		second(gotrace.OpenReader(pipe(nil), nil)),
		second(gotrace.NewWriter(io.Discard, nil)),
		second(gotrace.NewEvent(gotrace.EvGoStop, 0, 0, nil)),
		second(gotrace.Convert(io.Discard, pipe(nil), nil)),
		second(gotrace.Repair(io.Discard, pipe(nil), nil)),
		second(gotrace.Generate(1, nil)),
		second(gotrace.GenerateFromBytes(nil, nil)),
		second(gotrace.Mutate(nil, 1)),
		second(gotrace.StartRecorder(gotrace.RecorderOptions{})),
		second(newReader(nil).Write(nil)),
		newDecoder(nil).Close(),
	} {
		failsWith(t, err, gotrace.ErrUnsupported)
		if !strings.Contains(err.Error(), "cgo is needed") || !strings.Contains(err.Error(), "gotrace watch") {
			t.Errorf("call %d says: %v", i, err)
		}
	}
}

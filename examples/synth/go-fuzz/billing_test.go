package billing

import (
	"bytes"
	"testing"

	"gotrace"
)

func FuzzBill(f *testing.F) {
	f.Add(make([]byte, 1000)) // About ten bytes make an event.
	f.Fuzz(func(t *testing.T, choices []byte) {
		trace, err := gotrace.GenerateFromBytes(choices, nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Bill(bytes.NewReader(trace)); err != nil {
			t.Fatal("a valid trace was refused: ", err)
		}
	})
}

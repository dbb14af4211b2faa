package billing

import (
	"bytes"
	"math/rand"
	"testing"

	"gotrace"
)

func FuzzBill(f *testing.F) {
	for seed := range int64(5) {
		choices := make([]byte, 3000) // About ten bytes make an event.
		rand.New(rand.NewSource(seed)).Read(choices)
		f.Add(choices)
	}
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

// Command mmu prints the minimum mutator utilization of a v1 trace, as Go 1.21 computes it.
package main

import (
	"encoding/json"
	"internal/trace"
	"log"
	"os"
	"strings"
)

// withoutOtherPauses keeps only the collector's, as later releases do. Format 1.21 is the first to have others.
func withoutOtherPauses(events []*trace.Event) (kept []*trace.Event) {
	isOther := false
	for _, ev := range events {
		if ev.Type == trace.EvSTWStart {
			isOther = !strings.HasSuffix(ev.SArgs[0], "termination")
		}
		if !isOther || ev.Type != trace.EvSTWStart && ev.Type != trace.EvSTWDone {
			kept = append(kept, ev)
		}
	}
	return kept
}

func main() {
	file, err := os.Open(os.Args[len(os.Args)-1])
	if err != nil {
		log.Fatal(err)
	}
	parsed, err := trace.Parse(file, "")
	if err != nil {
		log.Fatal(err)
	}
	events := withoutOtherPauses(parsed.Events)
	curve := trace.NewMMUCurve(trace.MutatorUtilization(events, trace.UtilSTW|trace.UtilBackground|trace.UtilAssist))
	mmu := map[string]float64{"1ms": curve.MMU(1e6), "10ms": curve.MMU(1e7), "100ms": curve.MMU(1e8)}
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"mmu": mmu}); err != nil {
		log.Fatal(err)
	}
}

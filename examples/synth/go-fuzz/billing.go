// Package billing is a trace consumer with a planted bug, for `go test -fuzz Bill` to find.
package billing

import (
	"io"

	"gotrace"
)

// Bill counts the regions of the tasks that begin in a trace, by the name of the task.
//
// THE PLANTED BUG: it takes it that a task outlasts its regions. Most do, but Go lets any goroutine end a task at any
// time, as when a request times out while its worker carries on.
func Bill(trace io.Reader) (map[string]int, error) {
	file, err := gotrace.OpenReader(trace, nil)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	type task struct{ name string }
	type work struct{ task, goroutine uint64 }
	tasks, open, bill := map[uint64]*task{}, map[work]int{}, map[string]int{}
	for event, err := range file.Events() {
		if err != nil {
			return nil, err
		}
		id, _ := event.Number(gotrace.FieldTask)
		at := work{id, event.Goroutine()}
		switch kind := event.Type(); {
		case kind == gotrace.EvUserTaskBegin:
			name, _ := event.Text(gotrace.FieldName)
			tasks[id] = &task{string(name)}
		case kind == gotrace.EvUserTaskEnd:
			delete(tasks, id)
		case kind == gotrace.EvUserRegionBegin && tasks[id] != nil:
			open[at]++
		case kind == gotrace.EvUserRegionEnd && open[at] > 0:
			open[at]--
			bill[tasks[id].name]++
		}
	}
	return bill, nil
}

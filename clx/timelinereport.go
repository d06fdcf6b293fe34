package clx

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"
	"time"
)

var errNilWriter = invalid("the writer is nil")

// A traceEvent is an entry of the Chrome trace format. Its times are microseconds.
type traceEvent struct {
	Name     string    `json:"name"`
	Phase    string    `json:"ph"`
	Process  int       `json:"pid"`
	Track    int       `json:"tid"`
	Start    float64   `json:"ts"`
	Duration float64   `json:"dur"`
	Args     traceArgs `json:"args"`
}

type traceArgs struct {
	Name   string  `json:"name,omitempty"`
	Bytes  int     `json:"bytes,omitempty"`
	Waited float64 `json:"queued_us,omitempty"`
}

// WriteTrace writes the timeline as Chrome trace JSON, which Perfetto opens, with a track for each queue.
// Devices have clocks of their own, so only the tracks of one device line up.
func (t *Timeline) WriteTrace(w io.Writer) error {
	const op = "write trace"
	if w == nil {
		return wrap(op, errNilWriter)
	}
	micros := func(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }
	spans, dropped := t.snapshot()
	events, tracks := []traceEvent{}, map[string]int{}
	for _, s := range spans {
		if tracks[s.Queue] == 0 {
			tracks[s.Queue] = len(tracks) + 1
			events = append(events, traceEvent{Name: "thread_name", Phase: "M", Process: 1, Track: len(tracks), Args: traceArgs{Name: s.Queue}})
		}
		events = append(events, traceEvent{s.Name, "X", 1, tracks[s.Queue], micros(s.Started - spans[0].Started), micros(s.Duration()),
			traceArgs{Bytes: s.Bytes, Waited: micros(s.Started - s.Queued)}})
	}
	return wrap(op, json.NewEncoder(w).Encode(struct {
		Events  []traceEvent `json:"traceEvents"`
		Dropped int          `json:"droppedCommands,omitempty"`
	}{events, dropped}))
}

// WriteSummary writes a table with a row for each kernel and each other kind of command, the costliest first.
func (t *Timeline) WriteSummary(w io.Writer) error {
	const op = "write summary"
	if w == nil {
		return wrap(op, errNilWriter)
	}
	type row struct {
		name           string
		count          int
		bytes          int64
		total, longest time.Duration
	}
	spans, dropped := t.snapshot()
	rows := map[string]row{}
	for _, s := range spans {
		r := rows[s.Name]
		rows[s.Name] = row{s.Name, r.count + 1, r.bytes + int64(s.Bytes), r.total + s.Duration(), max(r.longest, s.Duration())}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "command\tcount\ttotal\tmean\tlongest\tbytes")
	for _, r := range slices.SortedFunc(maps.Values(rows), func(a, b row) int {
		return cmp.Or(cmp.Compare(b.total, a.total), cmp.Compare(a.name, b.name))
	}) {
		fmt.Fprintf(table, "%s\t%d\t%v\t%v\t%v\t%d\n", r.name, r.count, r.total, r.total/time.Duration(r.count), r.longest, r.bytes)
	}
	if dropped > 0 {
		fmt.Fprintf(table, "not recorded\t%d\n", dropped)
	}
	return wrap(op, table.Flush())
}

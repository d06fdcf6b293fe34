package clx_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func TestTimeline(t *testing.T) {
	wantError(t, errOf(newContext(t).StartTimeline()), abi.CL_PROFILING_INFO_NOT_AVAILABLE, "Profiling")
	c := newContextWith(t, &clx.ContextOptions{Profiling: true})
	q, side, k, v := c.Queue(), must(c.NewQueue(nil))(t), newKernel(t, c, kernels, "twice"), bufferOf(t, c, count(8)...)
	var first clx.Event
	check(t, q.Run(k, clx.Global(8), clx.Args{v}, clx.Record(&first)))
	check(t, first.Wait(t.Context()))
	supported(first.Profile())(t)
	first.Release()

	timeline := must(c.StartTimeline())(t)
	wantError(t, errOf(c.StartTimeline()), abi.CL_INVALID_OPERATION, "already")
	check(t, q.Run(k, clx.Global(8), nil))
	check(t, q.RunNative(addTo(1, v), []clx.Mem{v}))
	check(t, q.Run(k, clx.Global(8), nil))
	check(t, q.Finish())
	wantSlice(t, must(v.ReadAll(side))(t)[:2], []int32{2, 10})
	check(t, timeline.Stop(t.Context()))
	check(t, q.Run(k, clx.Global(8), nil))
	eventually(t, "the timeline's events are gone", func() bool { return c.Usage().Objects["event"] == 0 })

	var trace, summary bytes.Buffer
	check(t, timeline.WriteTrace(&trace))
	var parsed struct {
		TraceEvents []struct {
			Name, Ph string
			Tid      int
			Args     struct {
				Name  string
				Bytes int
			}
		}
	}
	check(t, json.Unmarshal(trace.Bytes(), &parsed))
	tracks, got := map[int]string{}, map[string]int{}
	for _, e := range parsed.TraceEvents {
		if e.Ph == "M" {
			tracks[e.Tid], _, _ = strings.Cut(e.Args.Name, " on ")
		} else {
			got[tracks[e.Tid]+": "+e.Name] += max(e.Args.Bytes, 1)
		}
	}
	if want := map[string]int{"queue 1: run twice": 2, "queue 1: run native kernel": 1, "queue 2: read buffer": 32}; !maps.Equal(got, want) {
		t.Errorf("the trace has %v, want %v", got, want)
	}
	check(t, timeline.WriteSummary(&summary))
	if !regexp.MustCompile(`(?m)^run twice +2 `).Match(summary.Bytes()) || len(timeline.Spans()) != 4 {
		t.Errorf("the summary is\n%s", &summary)
	}
}

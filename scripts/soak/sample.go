package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"slices"

	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/clx"
)

// gauges are what must level off. A rise within the slack is noise, however small the gauge. Each
// goroutine can come to hold a thread inside the driver, with that thread's memory.
var gauges = [...]struct {
	name  string
	slack int
}{
	{"RSS MiB", 48}, {"heap MiB", 4}, {"device MiB", 16}, {"threads", goroutines}, {"goroutines", 128}, {"objects", 512}, {"callbacks", 128},
}

// A sample has a value for each gauge.
type sample [len(gauges)]int

// raise lifts each value to what its gauge reads now.
func (s *sample) raise() error {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages, resident int
	if _, err := fmt.Sscan(string(statm), &pages, &resident); err != nil {
		return err
	}
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		return err
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	usage := clx.TotalUsage()
	for i, now := range (sample{resident * os.Getpagesize() >> 20, int(heap[0].Value.Uint64() >> 20), int(usage.DeviceBytes >> 20),
		len(threads), runtime.NumGoroutine(), objects(usage), callbacks.Live()}) {
		s[i] = max(s[i], now)
	}
	return nil
}

func objects(u clx.Usage) (n int) {
	for _, count := range u.Objects {
		n += count
	}
	return n
}

func heading() (row string) {
	for _, g := range gauges {
		row += fmt.Sprintf(" %10s", g.name)
	}
	return row
}

func (s sample) String() (row string) {
	for _, v := range s {
		row += fmt.Sprintf(" %10d", v)
	}
	return row
}

// checkLevel fails for each gauge that, in every one of the last three periods, peaked more than a tenth and its
// slack above anything in the first half. A steady leak does that, and a burst does not.
func checkLevel(peaks []sample) (err error) {
	for i, g := range gauges {
		var values []int
		for _, p := range peaks {
			values = append(values, p[i])
		}
		early, late := slices.Max(values[:len(values)/2]), slices.Min(values[len(values)-3:])
		if late > early+early/10+g.slack {
			err = errors.Join(err, fmt.Errorf("%s did not level off: %v", g.name, values))
		}
	}
	return err
}

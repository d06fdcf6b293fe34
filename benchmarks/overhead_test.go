package benchmarks

import (
	"fmt"
	"runtime"
	"sync"
	"testing"

	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/clx"
)

// sideBySide times one piece of work in every arm that has it.
func sideBySide(b *testing.B, pick func(arm) func(int) error) {
	r := newRig(b)
	for _, a := range r.arms() {
		if work := pick(a); work != nil {
			b.Run(fmt.Sprintf("lib=%s/arm=%s", library, a.name), func(b *testing.B) {
				b.ReportAllocs()
				check(b, r.inBatches(b.N, work))
			})
		}
	}
}

// inBatches does work n times, and lets the device catch up after every thousand.
func (r *rig) inBatches(n int, work func(int) error) error {
	for ; n > 0; n -= 1000 {
		if err := work(min(n, 1000)); err != nil {
			return err
		}
		if err := r.q.Finish(); err != nil {
			return err
		}
	}
	return nil
}

func BenchmarkCall(b *testing.B)   { sideBySide(b, func(a arm) func(int) error { return a.call }) }
func BenchmarkQuery(b *testing.B)  { sideBySide(b, func(a arm) func(int) error { return a.query }) }
func BenchmarkLaunch(b *testing.B) { sideBySide(b, func(a arm) func(int) error { return a.launch }) }

func BenchmarkSmallTransfer(b *testing.B) {
	sideBySide(b, func(a arm) func(int) error { return a.transfer })
}

func BenchmarkLaunchAndWait(b *testing.B) {
	only(b, "driver")
	sideBySide(b, func(a arm) func(int) error { return a.launchWait })
}

func BenchmarkCallbackDispatch(b *testing.B) {
	only(b, "empty")
	sideBySide(b, func(a arm) func(int) error { return a.dispatch })
}

func BenchmarkWakeUp(b *testing.B) {
	only(b, "driver")
	sideBySide(b, func(a arm) func(int) error { return a.wake })
}

// BenchmarkParallelLaunch shares the launches among goroutines, each with its own queue, kernel and buffers.
func BenchmarkParallelLaunch(b *testing.B) {
	only(b, "empty")
	first := newRig(b)
	for i, arm := range []string{"one-goroutine", "eight-goroutines"} {
		goroutines := []int{1, 8}[i]
		var rigs []*rig
		for range goroutines {
			q, err := first.c.NewQueue(nil)
			check(b, err)
			rigs = append(rigs, newRigOn(b, first.program, q))
		}
		b.Run("lib=empty/arm="+arm, func(b *testing.B) {
			var wg sync.WaitGroup
			for _, r := range rigs {
				wg.Go(func() {
					q, k, x, y := r.q, r.k, r.bx, r.by
					for i := range b.N / goroutines {
						x, y = y, x
						if err := q.Run(k, clx.Global(1), clx.Args{y, x, float32(i), uint32(i)}); err != nil {
							b.Error(err)
							return
						}
					}
				})
			}
			wg.Wait()
		})
	}
}

// BenchmarkIgnoredTransfers starts writes, each with a func to call, and drops slice and event. It reports the
// peak of the Go heap in the first and the last tenth of the run, and what is left at the end. Run it with
// -benchtime 1000000x.
func BenchmarkIgnoredTransfers(b *testing.B) {
	only(b, "driver")
	r := newRig(b)
	var called sync.WaitGroup
	var peaks [10]uint64
	var stats runtime.MemStats
	for i := range b.N {
		e, err := r.bx.WriteAsync(r.q, 0, make([]float32, smallSize))
		check(b, err)
		called.Add(1)
		check(b, e.Notify(clx.Complete, func(error) { called.Done() }))
		if i%1000 == 0 {
			runtime.ReadMemStats(&stats)
			peaks[i*10/b.N] = max(peaks[i*10/b.N], stats.HeapAlloc)
		}
	}
	called.Wait()
	check(b, r.q.Finish())
	b.ReportMetric(float64(peaks[0])/1e6, "first-tenth-MB")
	b.ReportMetric(float64(peaks[9])/1e6, "last-tenth-MB")
	b.ReportMetric(float64(callbacks.Live()), "tokens-left")
}

package clx_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

// A flush that comes between a blocking call's enqueue and its wait makes Rusticl 22.3 return too early.
func TestBlockingCallsWaitWhileOthersFlush(t *testing.T) {
	c := newContext(t)
	q, add, b := c.Queue(), newKernel(t, c, kernels, "add"), bufferOf(t, c, make([]int32, 64)...)
	var flushers sync.WaitGroup
	defer flushers.Wait()
	data := make([]int32, b.Len())
	for round := range int32(testenv.Count(1000)) {
		flushers.Wait()
		for range 2 {
			flushers.Go(func() {
				for range 200 {
					if err := q.Flush(); err != nil {
						t.Error(err)
					}
				}
			})
		}
		for i := range data {
			data[i] = round
		}
		check(t, b.Write(q, 0, data))
		clear(data)
		check(t, q.Run(add, clx.Global(b.Len()), clx.Args{b, int32(1)}))
		wantContents(t, b, slices.Repeat([]int32{round + 1}, b.Len())...)

		check(t, q.Run(add, clx.Global(b.Len()), clx.Args{b, int32(1)}))
		m := must(b.Map(q, 0, b.Len(), clx.ReadOnly))(t)
		wantSlice(t, m.Slice(), slices.Repeat([]int32{round + 2}, b.Len()))
		check(t, m.Unmap())

		check(t, q.RunNative(func(n *clx.Native) error { b.In(n)[0] = -round; return nil }, []clx.Mem{b}))
		check(t, b.Read(q, 0, data[:1]))
		if wantSlice(t, data[:1], []int32{-round}); t.Failed() {
			t.Fatalf("in round %d", round)
		}
	}
}

package clx_test

import (
	"bytes"
	"runtime"
	"testing"
	"weak"

	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

// dropWrite starts a write of n sevens and keeps neither the slice nor the event.
func dropWrite(t *testing.T, b *clx.Buffer[byte], opts ...clx.Option) weak.Pointer[byte] {
	data := bytes.Repeat([]byte{7}, b.Len())
	must(b.WriteAsync(b.Context().Queue(), 0, data, opts...))(t)
	return weak.Make(&data[0])
}

func TestAsyncWriteKeepsItsSlice(t *testing.T) {
	c := newContext(t)
	n := testenv.Count(16 << 20)
	gate := must(c.NewUserEvent())(t)
	slow, in, out := newKernel(t, c, kernels, "slow"), bufferOf[uint32](t, c, 0), bufferOf[uint32](t, c, 0, 0)
	check(t, c.Queue().Run(slow, clx.Global(1), clx.Args{out, in, uint32(testenv.Count(1_000_000))}))
	behindKernel, behindGate := must(clx.NewBuffer[byte](c, n, nil))(t), must(clx.NewBuffer[byte](c, n, nil))(t)
	first, second := dropWrite(t, behindKernel), dropWrite(t, behindGate, clx.After(gate.Event))
	for range 4 {
		runtime.GC()
		runtime.KeepAlive(bytes.Repeat([]byte{0xff}, n))
	}
	check(t, gate.Complete())
	eventually(t, "the slices are let go, with nobody waiting", func() bool { return first.Value() == nil && second.Value() == nil })
	wantContents(t, behindKernel, bytes.Repeat([]byte{7}, n)...)
	wantContents(t, behindGate, bytes.Repeat([]byte{7}, n)...)
}

func TestFailedTransferLetsGoOfItsSlice(t *testing.T) {
	c := newContext(t)
	gate := must(c.NewUserEvent())(t)
	data := dropWrite(t, must(clx.NewBuffer[byte](c, 1024, nil))(t), clx.After(gate.Event))
	check(t, gate.Fail(errCause))
	eventually(t, "the slice is let go", func() bool { return data.Value() == nil })
	wantError(t, c.Queue().Finish(), errCause, "write buffer")
}

// BenchmarkIgnoredTransfers in package benchmarks shows the memory over a million of them.
func TestIgnoredTransfersAndFuncsLeaveNothing(t *testing.T) {
	c := newContext(t)
	b, tokens := must(clx.NewBuffer[byte](c, 64, nil))(t), callbacks.Live()
	n := testenv.Count(10_000)
	slices, called := make([]weak.Pointer[byte], n), make(chan error, n)
	for i := range slices {
		var e clx.Event
		slices[i] = dropWrite(t, b, clx.Record(&e))
		check(t, e.Notify(clx.Complete, func(err error) { called <- err }))
	}
	for range n {
		check(t, receive(t, called))
	}
	eventually(t, "slices, tokens and watches are gone", func() bool {
		for len(slices) > 0 && slices[0].Value() == nil {
			slices = slices[1:]
		}
		return len(slices) == 0 && callbacks.Live() <= tokens && clx.WatcherIdle()
	})
}

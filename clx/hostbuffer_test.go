package clx_test

import (
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func TestBufferOverASlice(t *testing.T) {
	c := newContext(t)
	q, data := c.Queue(), must(clx.MakeAligned[int32](c, 64))(t)
	copy(data, count(4))
	b := must(clx.NewBufferOver(c, data, nil))(t)
	check(t, q.Run(newKernel(t, c, kernels, "twice"), clx.Global(4), clx.Args{b}))
	m := must(b.Map(q, 0, 4, clx.ReadOnly))(t)
	wantSlice(t, data[:4], []int32{0, 2, 4, 6})
	m.Release()

	wantError(t, errOf(clx.NewBufferOver(c, data[32:], nil)), abi.CL_INVALID_HOST_PTR, "overlaps")
	b.Release()
	wantError(t, errOf(clx.NewBufferOver(c, data[1:], nil)), abi.CL_INVALID_HOST_PTR, "MakeAligned")
	wantError(t, errOf(clx.NewBufferOver(c, data, &clx.BufferOptions{HostMemory: true})), abi.CL_INVALID_VALUE, "HostMemory")
	wantError(t, errOf(clx.NewBufferOver(nil, data, nil)), abi.CL_INVALID_CONTEXT)
	wantContents(t, must(clx.NewBufferOver(c, data[:2], nil))(t), 0, 2) // neither the old buffer nor a refusal keeps it
	wantContents(t, must(clx.NewBufferOver(c, data[:0], nil))(t))

	wantSlice(t, must(clx.MakeAligned[int32](c, 0))(t), nil)
	wantError(t, errOf(clx.MakeAligned[int32](c, -1)), abi.CL_INVALID_BUFFER_SIZE)
	wantError(t, errOf(clx.MakeAligned[*int32](c, 1)), abi.CL_INVALID_VALUE, "pointer")
}

func TestSliceLastsAsLongAsItsLastDependent(t *testing.T) {
	c := newContext(t)
	const n, off = 1 << 16, 1 << 12
	data := must(clx.MakeAligned[int32](c, n))(t)
	copy(data, count(n))
	slice, parent := weak.Make(&data[0]), must(clx.NewBufferOver(c, data, nil))(t)
	sub := must(parent.Sub(off, 4, nil))(t)
	parent.Release()
	for range 4 {
		runtime.GC()
		runtime.KeepAlive(slices.Repeat([]int32{-1}, n+1024))
	}
	supported(sub, c.Queue().Run(newKernel(t, c, kernels, "twice"), clx.Global(4), clx.Args{sub}))(t)
	wantContents(t, sub, 2*off, 2*off+2, 2*off+4, 2*off+6)
	if slice.Value() == nil {
		t.Error("the slice was collected under a sub-buffer")
	}
	sub.Release()
	eventually(t, "the slice is collected", func() bool { return slice.Value() == nil })
	runtime.KeepAlive(parent)
}

func TestBufferKeepsTheSVMBlockUnderIt(t *testing.T) {
	c := newContext(t)
	const n = 1 << 20
	q, s := c.Queue(), svmOf(t, c, count(n)...)
	m := must(s.Map(q, 0, n, clx.ReadOnly))(t)
	b := must(clx.NewBufferOver(c, m.Slice(), nil))(t)
	m.Release()
	check(t, q.Run(newKernel(t, c, kernels, "twice"), clx.Global(4), clx.Args{b}))
	wantSlice(t, must(s.ReadAll(q))(t)[:5], []int32{0, 2, 4, 6, 4})

	held := c.Usage().DeviceBytes
	s.Release()
	if got := c.Usage().DeviceBytes; got != held {
		t.Fatalf("the block was freed under its buffer: %d bytes are left of %d", got, held)
	}
	wantSlice(t, must(b.ReadAll(q))(t)[:5], []int32{0, 2, 4, 6, 4})
	b.Release()
	eventually(t, "the block is freed", func() bool { return c.Usage().DeviceBytes == 0 })
}

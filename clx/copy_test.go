package clx_test

import (
	"slices"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// testFill fills all but the ends of n elements, behind a gate, and reads them on another queue.
func testFill[T comparable](t *testing.T, c *clx.Context, n int, value T) {
	t.Helper()
	want := make([]T, n)
	q, b, gate := must(c.NewQueue(nil))(t), bufferOf(t, c, want...), must(c.NewUserEvent())(t)
	var filled clx.Event
	check(t, b.Fill(q, 1, n-2, value, clx.After(gate.Event), clx.Record(&filled)))
	wantContents(t, b, want...)
	check(t, gate.Complete())
	copy(want[1:], slices.Repeat([]T{value}, n-2))
	wantSlice(t, must(b.ReadAll(c.Queue(), clx.After(filled)))(t), want)
}

func TestFill(t *testing.T) {
	c := newContext(t)
	testFill(t, c, 9, uint8(7))
	testFill(t, c, 9, float32(1.5))
	testFill(t, c, 9, abi.Long16{0: 1, 15: 2})
	testFill(t, c, 9, [3]byte{1, 2, 3})
	testFill(t, c, 9, [256]byte{0: 1, 255: 2})
	testFill(t, c, 400_000, [3]int32{1, 2, 3}) // more than one tile

	q, b := c.Queue(), bufferOf[int32](t, c, 1, 2)
	check(t, b.Fill(q, 2, 0, 9))
	wantError(t, b.Fill(q, 1, 2, 9), abi.CL_INVALID_VALUE, "out of bounds")
	wantError(t, b.Fill(q, 0, -1, 9), abi.CL_INVALID_VALUE, "out of bounds")
	wantError(t, b.Fill(nil, 0, 1, 9), abi.CL_INVALID_COMMAND_QUEUE)
	wantContents(t, b, 1, 2)
}

func TestFillAndCopySubBuffers(t *testing.T) {
	c := newContext(t)
	step := bufferOf[[3]int32](t, c).Alignment()
	want := make([][3]int32, 2*step)
	q, root := c.Queue(), bufferOf(t, c, want...)
	sub := must(root.Sub(step, step, nil))(t)
	check(t, sub.Fill(q, 1, 1, [3]int32{1, 2, 3}))
	check(t, must(clx.View[int32](sub))(t).Fill(q, 6, 1, 4))
	check(t, must(root.Sub(0, step, nil))(t).CopyFrom(q, 0, sub, 1, 2))
	want[step+1], want[step+2] = [3]int32{1, 2, 3}, [3]int32{4}
	copy(want, want[step+1:step+3])
	wantContents(t, root, want...)

	check(t, root.CopyFrom(q, 2, sub, 1, 1))
	want[2] = want[step+1]
	wantContents(t, root, want...)
	wantError(t, root.CopyFrom(q, step+1, sub, 0, 2), abi.CL_MEM_COPY_OVERLAP)
}

func TestCopy(t *testing.T) {
	c := newContext(t)
	q, b, src := c.Queue(), bufferOf(t, c, count(6)...), bufferOf[int32](t, c, 7, 8, 9)
	check(t, b.CopyFrom(q, 0, src, 1, 2))
	check(t, b.CopyFrom(q, 2, b, 0, 2))
	check(t, b.CopyFrom(q, 6, b, 6, 0))
	wantError(t, b.CopyFrom(q, 1, b, 0, 2), abi.CL_MEM_COPY_OVERLAP, "overlap")
	wantError(t, b.CopyFrom(q, 0, b, 1, 2), abi.CL_MEM_COPY_OVERLAP, "overlap")
	wantError(t, b.CopyFrom(q, 5, src, 0, 2), abi.CL_INVALID_VALUE, "length 6")
	wantError(t, b.CopyFrom(q, 0, src, 2, 2), abi.CL_INVALID_VALUE, "length 3")
	wantError(t, b.CopyFrom(q, 0, nil, 0, 1), abi.CL_INVALID_MEM_OBJECT)
	wantError(t, b.CopyFrom(q, 0, bufferOf[int32](t, newContext(t), 1), 0, 1), abi.CL_INVALID_CONTEXT)
	wantContents(t, b, 8, 9, 8, 9, 4, 5)
}

func TestMigrate(t *testing.T) {
	c := newContext(t)
	q, a, b := c.Queue(), bufferOf[int32](t, c, 1, 2), bufferOf[float32](t, c, 3)
	var e clx.Event
	check(t, q.Migrate([]clx.Mem{a, b}, abi.CL_MIGRATE_MEM_OBJECT_HOST))
	check(t, q.Migrate([]clx.Mem{a}, 0, clx.Record(&e)))
	check(t, q.Migrate(nil, 0))
	check(t, e.Wait(t.Context()))
	wantContents(t, a, 1, 2)
	wantContents(t, b, 3)
	wantError(t, q.Migrate([]clx.Mem{a, nil}, 0), abi.CL_INVALID_MEM_OBJECT)
	wantError(t, q.Migrate([]clx.Mem{a}, 1<<9), abi.CL_INVALID_VALUE, "flags")
	wantError(t, (*clx.Queue)(nil).Migrate([]clx.Mem{a}, 0), abi.CL_INVALID_COMMAND_QUEUE)
}

func TestViewSharesItsBuffer(t *testing.T) {
	c := newContext(t)
	b := bufferOf[float32](t, c, 1, 2, 3)
	bits := must(clx.View[uint32](b))(t)
	wantContents(t, bits, 0x3f800000, 0x40000000, 0x40400000)
	check(t, bits.Fill(c.Queue(), 1, 1, 0x40800000))
	wantContents(t, must(clx.View[[3]float32](bits))(t), [3]float32{1, 4, 3})
	wantError(t, errOf(clx.View[int64](b)), abi.CL_INVALID_VALUE, "whole number")
	bits.Release()
	wantError(t, errOf(b.ReadAll(c.Queue())), clx.ErrReleased)
}

package clx_test

import (
	"errors"
	"runtime"
	"testing"
	"weak"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func TestMapKinds(t *testing.T) {
	c := newContext(t)
	q, twice := c.Queue(), newKernel(t, c, kernels, "twice")
	for _, o := range []*clx.BufferOptions{nil, {HostMemory: true}} {
		b := must(clx.NewBufferFrom(c, count(4), o))(t)
		m := must(b.Map(q, 1, 2, clx.ReadWrite))(t)
		m.Slice()[1] += 10
		check(t, m.Unmap())
		wantSlice(t, m.Slice(), nil)
		wantError(t, m.Unmap(), clx.ErrReleased)

		m = must(b.Map(q, 3, 1, clx.WriteOnly))(t)
		m.Slice()[0] = 50
		m.Release()
		check(t, q.Run(twice, clx.Global(4), clx.Args{b}))
		m = must(b.Map(q, 0, 4, clx.ReadOnly))(t)
		wantSlice(t, m.Slice(), []int32{0, 2, 24, 100})
		check(t, m.Unmap())

		m = must(b.Map(q, 4, 0, clx.ReadWrite))(t)
		wantSlice(t, m.Slice(), nil)
		check(t, m.Unmap())
		wantError(t, errOf(b.Map(q, 3, 2, clx.ReadOnly)), abi.CL_INVALID_VALUE, "out of bounds")
		wantError(t, errOf(b.Map(q, 0, 1, clx.NoAccess)), abi.CL_INVALID_VALUE, "inaccessible")
	}
	for _, m := range []*clx.Mapping[int32]{nil, {}} {
		wantError(t, m.Unmap(), abi.CL_INVALID_VALUE, "nil")
		wantSlice(t, m.Slice(), nil)
		m.Release()
	}
}

func TestMappedMemoryIsOffLimits(t *testing.T) {
	c := newContext(t)
	step := bufferOf[int32](t, c).Alignment()
	q, root := c.Queue(), bufferOf(t, c, count(2*step)...)
	low, high := must(root.Sub(0, step, nil))(t), must(root.Sub(step, step, nil))(t)
	m := must(high.Map(q, 1, 1, clx.ReadWrite))(t)
	for _, err := range []error{
		errOf(root.ReadAll(q)), high.Fill(q, 0, 1, 0), low.CopyFrom(q, 0, high, 0, 1), errOf(must(clx.View[byte](high))(t).ReadAll(q)),
		q.Run(newKernel(t, c, kernels, "twice"), clx.Global(4), clx.Args{root}), errOf(root.Map(q, step, 2, clx.ReadOnly)),
	} {
		wantError(t, err, abi.CL_INVALID_OPERATION, "mapped")
	}
	wantContents(t, low, count(step)...)
	m.Slice()[0] = -1
	check(t, m.Unmap())

	first, second := must(root.Map(q, step, 2, clx.ReadOnly))(t), must(root.Map(q, step, 2, clx.ReadOnly))(t)
	wantError(t, errOf(high.Map(q, 0, 1, clx.WriteOnly)), abi.CL_INVALID_OPERATION, "overlaps")
	check(t, first.Unmap())
	wantSlice(t, second.Slice(), []int32{int32(step), -1})
	check(t, second.Unmap())
}

func TestMapBehindUserEvent(t *testing.T) {
	c := newContext(t)
	q, b := c.Queue(), bufferOf[int32](t, c, 1, 2)
	behind := func() (*clx.Mapping[int32], clx.Event, *clx.UserEvent) {
		gate := must(c.NewUserEvent())(t)
		m, e, err := b.MapAsync(q, 0, 2, clx.ReadWrite, clx.After(gate.Event))
		check(t, err)
		return m, e, gate
	}

	m, mapped, gate := behind()
	if status := mapped.Status(); status != clx.Queued {
		t.Errorf("the map is %v before its gate opens", status)
	}
	mapped.Release() // the mapping keeps what it needs of it
	go gate.Complete()
	m.Slice()[0] += 10
	gate = must(c.NewUserEvent())(t)
	var unmapped clx.Event
	check(t, m.Unmap(clx.After(gate.Event), clx.Record(&unmapped)))
	check(t, gate.Complete())
	check(t, unmapped.Wait(t.Context()))

	m, _, gate = behind()
	check(t, m.Unmap()) // before the map has run
	check(t, gate.Complete())
	m, _, gate = behind()
	m.Release()
	check(t, gate.Complete())
	wantContents(t, b, 11, 2)

	cause := errors.New("no luck")
	m, mapped, gate = behind()
	check(t, gate.Fail(cause))
	wantError(t, mapped.Wait(t.Context()), cause)
	wantSlice(t, m.Slice(), nil)
	m.Release()
	wantError(t, errOf(b.Map(q, 0, 2, clx.ReadWrite, clx.After(gate.Event))), cause)
	wantError(t, q.Finish(), cause)
	wantContents(t, b, 11, 2)
}

func TestReleaseWhileMapped(t *testing.T) {
	c := newContext(t)
	q, b, gone := must(c.NewQueue(nil))(t), bufferOf(t, c, count(1<<16)...), make(chan bool, 1)
	check(t, b.OnDestroy(func() { gone <- true }))
	m := must(b.Map(q, 0, b.Len(), clx.ReadWrite))(t)
	b.Release()
	q.Release()
	bufferOf(t, c, make([]int32, 1<<16)...)
	wantSlice(t, m.Slice(), count(1<<16))
	if len(gone) > 0 {
		t.Error("the buffer was destroyed while mapped")
	}
	check(t, m.Unmap())
	receive(t, gone)

	m = must(bufferOf[int32](t, c, 1).Map(c.Queue(), 0, 1, clx.ReadWrite))(t)
	c.Release()
	wantSlice(t, m.Slice(), nil)
	wantError(t, m.Unmap(), clx.ErrReleased)
}

func TestMappingIsCollectedOnlyAfterItEnds(t *testing.T) {
	newContext(t)
	c := must(clx.NewContext(nil))(t)
	context, v := weak.Make(c), must(bufferOf(t, c, count(1<<16)...).Map(c.Queue(), 0, 1<<16, clx.ReadOnly))(t).Slice()
	for range 3 {
		runtime.GC()
		wantSlice(t, v, count(1<<16))
	}
	if context.Value() == nil {
		t.Fatal("the context of a live mapping was collected")
	}
	context.Value().Release()
	eventually(t, "the released context is collected", func() bool { return context.Value() == nil })
}

func TestHostAccess(t *testing.T) {
	c := newContext(t)
	q := c.Queue()
	mapErr := func(m *clx.Mapping[int32], err error) error {
		m.Release()
		return err
	}
	for _, access := range []clx.Access{clx.ReadWrite, clx.ReadOnly, clx.WriteOnly, clx.NoAccess} {
		b := must(clx.NewBufferFrom(c, count(2), &clx.BufferOptions{HostAccess: access}))(t)
		for need, errs := range map[clx.Access][]error{
			clx.ReadOnly:  {errOf(b.ReadAll(q)), mapErr(b.Map(q, 0, 1, clx.ReadOnly))},
			clx.WriteOnly: {b.Write(q, 0, []int32{5}), mapErr(b.Map(q, 0, 1, clx.WriteOnly))},
			clx.ReadWrite: {mapErr(b.Map(q, 0, 1, clx.ReadWrite))},
		} {
			for _, err := range errs {
				if access == clx.ReadWrite || access == need {
					check(t, err)
				} else {
					wantError(t, err, abi.CL_INVALID_OPERATION, access.String()+" for the host")
				}
			}
		}
		out := bufferOf[int32](t, c, 0, 0) // the device's own commands are always allowed
		check(t, b.Fill(q, 0, 1, 9))
		check(t, out.CopyFrom(q, 0, b, 0, 2))
		wantContents(t, out, 9, 1)
	}
}

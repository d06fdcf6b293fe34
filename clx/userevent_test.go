package clx_test

import (
	"context"
	"errors"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

var errCause = errors.New("the cause")

func TestUserEventHoldsCommandsBack(t *testing.T) {
	c := newContext(t)
	q, gate := c.Queue(), must(c.NewUserEvent())(t)
	add, twice, v, w := newKernel(t, c, kernels, "add"), newKernel(t, c, kernels, "twice"), bufferOf[int32](t, c, 0), bufferOf[int32](t, c, 0)
	check(t, q.Run(add, clx.Global(1), clx.Args{v, int32(1)}, clx.After(gate.Event)))
	check(t, q.Run(twice, clx.Global(1), clx.Args{v}))
	check(t, q.Run(add, clx.Global(1), clx.Args{v, int32(10)}))
	got := make([]int32, 1)
	read := must(v.ReadAsync(q, 0, got))(t)

	// The held launches keep their own arguments, and survive the release of all that they use.
	side := must(c.NewQueue(nil))(t)
	check(t, side.Run(add, clx.Global(1), clx.Args{w, int32(100)}))
	wantSlice(t, must(v.ReadAll(side))(t), []int32{0})
	v.Release()
	twice.Release()
	q.Release()
	if gate.Status() != clx.Submitted || read.Status() != clx.Queued {
		t.Errorf("the gate is %v and the read %v", gate.Status(), read.Status())
	}
	check(t, gate.Complete())
	check(t, read.Wait(context.Background()))
	wantSlice(t, got, []int32{12})
	check(t, side.Run(add, clx.Global(1), nil))
	wantSlice(t, must(w.ReadAll(side))(t), []int32{200})

	wantError(t, gate.Complete(), abi.CL_INVALID_OPERATION, "already set")
	wantError(t, gate.Fail(errCause), abi.CL_INVALID_OPERATION, "already set")
	wantError(t, (&clx.UserEvent{Event: read}).Complete(), abi.CL_INVALID_EVENT)
}

func TestFailReachesEveryDependent(t *testing.T) {
	c := newContext(t)
	q, side, k, v := c.Queue(), must(c.NewQueue(nil))(t), newKernel(t, c, kernels, "add"), bufferOf[int32](t, c, 0)
	gate, never := must(c.NewUserEvent())(t), must(c.NewUserEvent())(t)
	var direct, indirect, native, late, unrelated clx.Event
	check(t, q.Marker(clx.After(never.Event))) // the failure must not wait for its turn
	check(t, q.Run(k, clx.Global(1), clx.Args{v, int32(1)}, clx.After(never.Event, gate.Event), clx.Record(&direct)))
	check(t, side.Run(k, clx.Global(1), clx.Args{v, int32(2)}, clx.After(direct), clx.Record(&indirect)))
	check(t, side.RunNative(func(*clx.Native) error { t.Error("ran"); return nil }, nil, clx.After(indirect), clx.Record(&native)))
	check(t, q.Run(k, clx.Global(1), clx.Args{v, int32(100)}, clx.Record(&unrelated)))
	errs := make(chan error, 2)
	check(t, native.Notify(clx.Running, func(err error) { errs <- err }))
	go func() { errs <- v.Write(q, 0, []int32{4}, clx.After(gate.Event)) }()

	wantError(t, gate.Fail(nil), abi.CL_INVALID_VALUE, "nil")
	check(t, gate.Fail(errCause))
	check(t, side.Run(k, clx.Global(1), clx.Args{v, int32(8)}, clx.After(gate.Event), clx.Record(&late)))
	for _, e := range []clx.Event{gate.Event, direct, indirect, native, late} {
		receive(t, e.Done())
		wantError(t, e.Err(), errCause)
		wantError(t, e.Wait(context.Background()), errCause, "user event: the cause")
	}
	wantError(t, receive(t, errs), errCause)
	wantError(t, receive(t, errs), errCause)
	wantError(t, errOf(v.ReadAll(side, clx.After(late))), errCause, "read buffer: not run")

	check(t, never.Complete())
	check(t, unrelated.Wait(t.Context()))
	wantContents(t, v, 100)
	for _, q := range []*clx.Queue{q, side} {
		wantError(t, q.Finish(), errCause, "run add")
		check(t, q.Finish())
	}
}

func TestUnsetUserEventDoesNotHangItsQueue(t *testing.T) {
	for name, abandon := range map[string]func(*clx.Context, *clx.UserEvent){
		"dropped":          func(*clx.Context, *clx.UserEvent) {},
		"released":         func(_ *clx.Context, u *clx.UserEvent) { u.Release() },
		"context released": func(c *clx.Context, _ *clx.UserEvent) { c.Release() },
	} {
		t.Run(name, func(t *testing.T) {
			c := newContext(t)
			gate, finished := must(c.NewUserEvent())(t), make(chan error, 1)
			check(t, c.Queue().Marker(clx.After(gate.Event)))
			go func() { finished <- c.Queue().Finish() }()
			abandon(c, gate)
			eventually(t, "Finish returns", func() bool { return len(finished) > 0 })
			wantError(t, <-finished, clx.ErrReleased)
		})
	}
}

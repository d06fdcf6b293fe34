package clx_test

import (
	"errors"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func TestRunSteps(t *testing.T) {
	for name, outOfOrder := range map[string]bool{"in order": false, "out of order": true} {
		t.Run(name, func(t *testing.T) {
			c := newContext(t)
			q := supported(c.NewQueue(&clx.QueueOptions{OutOfOrder: outOfOrder}))(t)
			add, twice := newKernel(t, c, kernels, "add"), newKernel(t, c, kernels, "twice")
			steps := func(b *clx.Buffer[int32]) []clx.Step { // (x+1)*2+1
				plus := func(link clx.Option) error { return q.Run(add, clx.Global(1), clx.Args{b, int32(1)}, link) }
				times := func(link clx.Option) error { return q.Run(twice, clx.Global(1), clx.Args{b}, link) }
				return []clx.Step{plus, func(link clx.Option) error { return q.RunSteps([]clx.Step{times, plus}, link) }}
			}

			b := bufferOf[int32](t, c, 1)
			check(t, q.RunSteps(steps(b)))
			check(t, q.Finish())
			wantContents(t, b, 5)

			first, second := must(c.NewUserEvent())(t), must(c.NewUserEvent())(t)
			var done, same clx.Event
			check(t, q.RunSteps(steps(b), clx.After(first.Event), clx.Record(&done), clx.After(second.Event), clx.Record(&same)))
			check(t, first.Complete())
			if outOfOrder {
				wantSlice(t, must(b.ReadAll(q))(t), []int32{5}) // is not held up
			}
			if done != same || done.Status() != clx.Queued {
				t.Errorf("behind a user event, the events are %v and %v, and %v", done, same, done.Status())
			}
			check(t, second.Complete())
			check(t, done.Wait(t.Context()))
			wantContents(t, b, 13)

			cause := errors.New("no input")
			for _, list := range [][]clx.Step{steps(b), nil} {
				gate := must(c.NewUserEvent())(t)
				check(t, q.RunSteps(list, clx.After(gate.Event), clx.Record(&done)))
				check(t, gate.Fail(cause))
				wantError(t, done.Wait(t.Context()), cause)
				check(t, q.RunSteps(list, clx.After(gate.Event)))
				wantError(t, q.Finish(), cause)
				wantContents(t, b, 13)
			}
		})
	}
}

func TestRunStepsErrors(t *testing.T) {
	c := newContext(t)
	q := c.Queue()
	mark := func(link clx.Option) error { return q.Marker(link) }
	never := func(clx.Option) error { t.Error("a step ran after an error"); return nil }
	cause := errors.New("no")
	var e clx.Event
	if err := q.RunSteps([]clx.Step{mark, func(clx.Option) error { return cause }, never}, clx.Record(&e)); err != cause {
		t.Errorf("got %v, want the step's own error", err)
	}
	wantError(t, q.RunSteps([]clx.Step{func(clx.Option) error { return nil }, never}, clx.Record(&e)), abi.CL_INVALID_VALUE, "step 0", "no command")
	wantError(t, q.RunSteps([]clx.Step{never, nil}, clx.Record(&e)), abi.CL_INVALID_VALUE, "step 1 is nil")
	if e != (clx.Event{}) {
		t.Error("a call that failed recorded an event")
	}
	c.Release()
	for _, steps := range [][]clx.Step{nil, {never}} {
		wantError(t, q.RunSteps(steps), clx.ErrReleased)
		wantError(t, (*clx.Queue)(nil).RunSteps(steps), abi.CL_INVALID_COMMAND_QUEUE)
	}
}

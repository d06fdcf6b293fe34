package clx_test

import (
	"errors"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/clxtest"
)

func TestPerContext(t *testing.T) {
	c, other := newContext(t), newContext(t)
	var calls atomic.Int32
	cause := errors.New("not yet")
	next := func() (int32, error) {
		if runtime.Gosched(); calls.Add(1) == 1 {
			return 0, cause
		}
		return calls.Load(), nil
	}
	var failed atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if v, err := clx.PerContext(c, "key", next); err == cause {
				failed.Add(1)
			} else if v != 2 || err != nil {
				t.Errorf("got %v, %v, want the second call's value", v, err)
			}
		})
	}
	if wg.Wait(); failed.Load() != 1 {
		t.Errorf("%d callers got the error of one create", failed.Load())
	}

	type private string
	wantSlice(t, []int32{
		must(clx.PerContext(c, private("key"), next))(t),
		must(clx.PerContext(other, "key", next))(t),
		must(clx.PerContext(c, "key", next))(t),
	}, []int32{3, 4, 2})
	if s := must(clx.PerContext(c, "key", func() (string, error) { return "text", nil }))(t); s != "text" {
		t.Errorf("got %q for another type of value", s)
	}

	wantError(t, errOf(clx.PerContext[any](c, []int{1}, next)), abi.CL_INVALID_VALUE, "compared")
	wantError(t, errOf(clx.PerContext(c, math.NaN(), next)), abi.CL_INVALID_VALUE, "compared")
	wantError(t, errOf(clx.PerContext[int, int](c, 0, nil)), abi.CL_INVALID_VALUE, "nil")
	wantError(t, errOf(clx.PerContext(nil, 0, next)), abi.CL_INVALID_CONTEXT)
}

func TestPerContextIsNoLeak(t *testing.T) {
	var b *clx.Buffer[int32]
	passed := t.Run("owner", func(t *testing.T) {
		c := clxtest.Context(t, nil)
		b = must(clx.PerContext(c, 0, func() (*clx.Buffer[int32], error) { return clx.NewBuffer[int32](c, 1, nil) }))(t)
	})
	if !passed || b.Handle() != 0 {
		t.Error("the value was taken for a leak, or outlived its context")
	}
}

func TestPerContextLifetime(t *testing.T) {
	keep := func(c *clx.Context) weak.Pointer[clx.Buffer[int32]] {
		return weak.Make(must(clx.PerContext(c, 0, func() (*clx.Buffer[int32], error) { return clx.NewBuffer[int32](c, 1, nil) }))(t))
	}
	c := newContext(t)
	kept := keep(c)
	if runtime.GC(); kept.Value() == nil {
		t.Error("the value of a live context was collected")
	}
	c.Release()
	eventually(t, "a released context drops its value", func() bool { return kept.Value() == nil })
	wantError(t, errOf(clx.PerContext(c, 0, func() (int, error) { return 0, nil })), clx.ErrReleased)

	var gone atomic.Bool
	forgotten := must(clx.NewContext(nil))(t)
	check(t, forgotten.OnDestroy(func() { gone.Store(true) }))
	keep(forgotten)
	eventually(t, "a forgotten context is destroyed", gone.Load)
}

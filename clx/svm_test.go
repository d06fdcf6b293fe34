package clx_test

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// svmOf returns a coarse-grained block that holds data, or skips the test.
func svmOf[T any](t testing.TB, c *clx.Context, data ...T) *clx.SVM[T] {
	t.Helper()
	s := supported(clx.NewSVM[T](c, len(data), nil))(t)
	check(t, s.Write(c.Queue(), 0, data))
	return s
}

func wantSVM[T comparable](t testing.TB, s *clx.SVM[T], want ...T) {
	t.Helper()
	wantSlice(t, must(s.ReadAll(s.Context().Queue()))(t), want)
}

func svmCapabilities(c *clx.Context) abi.DeviceSVMCapabilities {
	has, _ := clx.DeviceInfo[abi.DeviceSVMCapabilities](abi.CL_DEVICE_SVM_CAPABILITIES).Get(c.Devices()[0])
	return has
}

func TestSVMIsUnsupportedWithAReason(t *testing.T) {
	c := newContext(t)
	has := svmCapabilities(c)
	if _, err := clx.NewSVM[int32](c, 1, nil); err != nil {
		wantError(t, err, errors.ErrUnsupported, "SVM", c.Devices()[0].Name())
		wantError(t, newKernel(t, c, kernels, "twice").SetSVMBlocks(), errors.ErrUnsupported, "SVM")
		has = 0 // whatever the device says, as behind an older library
	}
	for need, err := range map[abi.DeviceSVMCapabilities]error{
		abi.CL_DEVICE_SVM_FINE_GRAIN_BUFFER: errOf(clx.NewSVM[int32](c, 1, &clx.SVMOptions{Fine: true})),
		abi.CL_DEVICE_SVM_ATOMICS:           errOf(clx.NewSVM[int32](c, 1, &clx.SVMOptions{Atomics: true})),
		abi.CL_DEVICE_SVM_FINE_GRAIN_SYSTEM: errOf(clx.NewSVMOver[int32](c, nil)),
	} {
		if has&need != 0 {
			check(t, err)
		} else {
			wantError(t, err, errors.ErrUnsupported, "fine-grained")
		}
	}
}

func TestSVMAsArgument(t *testing.T) {
	c := newContext(t)
	q, s, b := c.Queue(), svmOf(t, c, count(4)...), bufferOf[int32](t, c, 5, 6)
	add := newKernel(t, c, kernels, "add")
	for _, arg := range []any{s, s.Offset(2), b, s.Offset(1), s.Offset(0)} {
		err := q.Run(add, clx.Global(2), clx.Args{arg, 10})
		if errors.Is(err, errors.ErrUnsupported) && arg == b {
			err = q.Run(must(add.Clone())(t), clx.Global(2), nil)
		}
		check(t, err)
	}
	check(t, add.SetArgs(0, s.Offset(2), 100))
	check(t, q.Run(must(add.Clone())(t), clx.Global(2), nil))
	wantSVM(t, s, 20, 31, 122, 113)
	wantContents(t, b, 15, 16)

	run := func(arg any) error { return q.Run(add, clx.Global(2), clx.Args{arg, 1}) }
	wantError(t, run(svmOf[float32](t, c, 1, 2)), abi.CL_INVALID_ARG_VALUE, "want *clx.SVM[int32]")
	wantError(t, run(svmOf[float32](t, c, 1, 2).Offset(1)), abi.CL_INVALID_ARG_VALUE, "want *clx.SVM[int32]")
	wantError(t, run(must(s.Pointer(0))(t)), abi.CL_INVALID_ARG_VALUE, "Offset")
	wantError(t, run(s.Offset(4)), abi.CL_INVALID_VALUE, "out of bounds")
	wantError(t, run(s.Offset(-1)), abi.CL_INVALID_VALUE, "out of bounds")
	wantError(t, run(svmOf(t, newContext(t), count(2)...)), abi.CL_INVALID_CONTEXT)
	for _, arg := range []any{(*clx.SVM[int32])(nil), new(clx.SVM[int32]), clx.SVMOffset[int32]{}} {
		wantError(t, run(arg), abi.CL_INVALID_ARG_VALUE, "nil")
	}
	wantError(t, q.Run(add, clx.Global(2), clx.Args{b, s}), abi.CL_INVALID_ARG_VALUE, "want int32")
	check(t, run(s))
	s.Release()
	wantError(t, q.Run(add, clx.Global(2), nil), clx.ErrReleased, "SVM block")
}

func TestSVMCommands(t *testing.T) {
	c := newContext(t)
	q, s, other := c.Queue(), svmOf(t, c, count(8)...), svmOf[int32](t, c, -1, -2, -3)
	check(t, s.CopyFrom(q, 0, other, 1, 2))
	check(t, s.CopyFrom(q, 2, s, 0, 2))
	check(t, s.Fill(q, 5, 2, 9))
	check(t, s.Migrate(q, 1, 6, abi.CL_MIGRATE_MEM_OBJECT_HOST))
	check(t, s.Migrate(q, 0, 8, 0))
	must(s.WriteAsync(q, 7, []int32{70}))(t)
	got := make([]int32, 7)
	check(t, must(s.ReadAsync(q, 1, got))(t).Wait(t.Context()))
	wantSlice(t, got, []int32{-3, -2, -3, 4, 9, 9, 70})

	wantError(t, s.CopyFrom(q, 1, s, 0, 2), abi.CL_MEM_COPY_OVERLAP)
	wantError(t, s.CopyFrom(q, 0, nil, 0, 1), abi.CL_INVALID_VALUE, "SVM block is nil")
	wantError(t, s.Migrate(q, 0, 1, 1<<9), abi.CL_INVALID_VALUE, "flags")
	wantError(t, errOf(s.Slice()), abi.CL_INVALID_OPERATION, "coarse-grained")
	for _, err := range []error{
		s.CopyFrom(q, 0, other, 1, 3), s.CopyFrom(q, 7, other, 0, 2), s.Fill(q, -1, 1, 0), s.Migrate(q, 0, 9, 0),
		s.Read(q, 2, got), s.Write(q, 2, got), errOf(s.Map(q, 8, 1, clx.ReadOnly)), errOf(s.Pointer(8)),
	} {
		wantError(t, err, abi.CL_INVALID_VALUE, "out of bounds")
	}

	none := svmOf[int32](t, c)
	check(t, errors.Join(none.Fill(q, 0, 0, 1), none.CopyFrom(q, 0, s, 8, 0), none.Migrate(q, 0, 0, 0)))
	wantSVM(t, none)
}

func TestSVMFillsElementsOfAnySize(t *testing.T) {
	c := newContext(t)
	const n = 400_000 // more than one tile
	q, s, value := c.Queue(), svmOf(t, c, make([][3]int32, n)...), [3]int32{1, 2, 3}
	gate := must(c.NewUserEvent())(t)
	var e clx.Event
	check(t, s.Fill(q, 1, n-3, value, clx.After(gate.Event)))
	check(t, s.Fill(q, n-2, 1, value, clx.Record(&e)))
	runtime.GC()
	check(t, gate.Complete())
	check(t, e.Wait(t.Context()))
	want := slices.Repeat([][3]int32{value}, n)
	want[0], want[n-1] = [3]int32{}, [3]int32{}
	wantSVM(t, s, want...)
}

func TestSVMMap(t *testing.T) {
	c := newContext(t)
	q, s, twice := c.Queue(), svmOf(t, c, count(4)...), newKernel(t, c, kernels, "twice")
	m := must(s.Map(q, 1, 2, clx.ReadWrite))(t)
	m.Slice()[1] += 10
	wantError(t, q.Run(twice, clx.Global(4), clx.Args{s}), abi.CL_INVALID_OPERATION, "mapped")
	wantError(t, s.Fill(q, 0, 4, 0), abi.CL_INVALID_OPERATION, "mapped")
	check(t, m.Unmap())
	check(t, q.Run(twice, clx.Global(4), clx.Args{s}))

	first := must(s.Map(q, 0, 4, clx.ReadOnly))(t)
	second, _, err := s.MapAsync(q, 0, 3, clx.ReadOnly)
	check(t, err)
	wantSlice(t, second.Slice(), []int32{0, 2, 24})
	check(t, second.Unmap())
	s.Release() // the mapping keeps the memory
	wantSlice(t, first.Slice(), []int32{0, 2, 24, 6})
	check(t, first.Unmap())
	check(t, q.Finish())
}

func TestFineSVM(t *testing.T) {
	for name, open := range map[string]func(*clx.Context) (*clx.SVM[int32], error){
		"buffer": func(c *clx.Context) (*clx.SVM[int32], error) {
			return clx.NewSVM[int32](c, 4, &clx.SVMOptions{Fine: true})
		},
		"system": func(c *clx.Context) (*clx.SVM[int32], error) {
			return clx.NewSVMOver(c, must(clx.MakeAligned[int32](c, 4))(t))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newContext(t)
			q, s := c.Queue(), supported(open(c))(t)
			v := must(s.Slice())(t)
			copy(v, count(4))
			check(t, s.Fill(q, 0, 1, 7))
			check(t, s.Migrate(q, 0, 4, 0))
			check(t, q.Run(newKernel(t, c, kernels, "twice"), clx.Global(4), clx.Args{s}))
			check(t, q.Finish())
			wantSlice(t, v, []int32{14, 2, 4, 6})
			wantError(t, s.Write(q, 1, v[:2]), abi.CL_MEM_COPY_OVERLAP)
			m := must(s.Map(q, 1, 1, clx.ReadOnly))(t)
			wantSlice(t, m.Slice(), []int32{2})
			check(t, m.Unmap())
		})
	}
}

func TestSVMAtomicsReachARunningKernel(t *testing.T) {
	c := newContext(t)
	s := supported(clx.NewSVM[int32](c, 2, &clx.SVMOptions{Atomics: true}))(t)
	k := newKernel(t, c, `kernel void answer(volatile global int *v) {
		atomic_xchg(v, 1);
		while (atomic_add(v + 1, 0) == 0) {}
		atomic_xchg(v, v[1] + 1);
	}`, "answer")
	v := must(s.Slice())(t)
	clear(v)
	done := make(chan error)
	go func() { done <- errors.Join(c.Queue().Run(k, clx.Global(1), clx.Args{s}), c.Queue().Finish()) }()
	eventually(t, "the kernel starts", func() bool { return atomic.LoadInt32(&v[0]) == 1 })
	atomic.StoreInt32(&v[1], 41)
	check(t, receive(t, done))
	wantSlice(t, v, []int32{42, 41})
}

func TestSVMReleasedUnderARunningKernel(t *testing.T) {
	c := newContext(t)
	const n = 1 << 18
	in := svmOf(t, c, slices.Repeat([]uint32{77}, n)...)
	q, out := must(c.NewQueue(nil))(t), bufferOf[uint32](t, c, 0, 0)
	check(t, q.Run(newKernel(t, c, kernels, "slow"), clx.Global(1), clx.Args{out, in, 50_000_000}))
	before := c.Usage().DeviceBytes
	in.Release()
	if freed := before - c.Usage().DeviceBytes; freed != 4*n {
		t.Errorf("the release gave back %d bytes, want %d", freed, 4*n)
	}
	for range 4 {
		svmOf(t, c, make([]uint32, n)...)
	}
	if got := must(out.ReadAll(q))(t)[1]; got != 77 {
		t.Errorf("the kernel read %d, want 77", got)
	}
	wantError(t, in.Fill(q, 0, 1, 0), clx.ErrReleased)
	if in.Handle() != nil {
		t.Error("a released block lends its address")
	}
}

func TestSVMIsCollectedOnlyAfterRelease(t *testing.T) {
	supported(clx.NewSVM[int32](newContext(t), 1, &clx.SVMOptions{Fine: true}))(t)
	c := must(clx.NewContext(nil))(t)
	context, v := weak.Make(c), must(must(clx.NewSVM[int32](c, 1<<18, &clx.SVMOptions{Fine: true}))(t).Slice())(t)
	for range 3 {
		runtime.GC()
		v[len(v)-1]++
	}
	if context.Value() == nil {
		t.Fatal("the context of a live block was collected")
	}
	context.Value().Release()
	eventually(t, "the released context is collected", func() bool { return context.Value() == nil })
}

package benchmarks

import (
	"cmp"
	"context"
	"testing"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/loader"
)

func (r *rig) arms() []arm {
	return append(append(baselines(r.raw), puregoArms(r.raw)...), loaderArm(r.raw), r.clxArm())
}

func loaderArm(r raw) arm {
	v := r.values
	transfer := func(f func(abi.CommandQueue, abi.Mem, abi.Bool, abi.Size, abi.Size, unsafe.Pointer, abi.Uint, *abi.Event, *abi.Event) error) func(int, abi.Mem, []byte) error {
		return func(n int, mem abi.Mem, host []byte) (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = f(r.queue, mem, abi.CL_TRUE, 0, abi.Size(len(host)), unsafe.Pointer(&host[0]), 0, nil, nil)
			}
			return err
		}
	}
	write := transfer(loader.EnqueueWriteBuffer)
	return arm{
		name: "loader",
		call: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				v.n = uint32(i)
				err = loader.SetKernelArg(r.kernel, 3, 4, unsafe.Pointer(&v.n))
			}
			return err
		},
		query: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = loader.GetDeviceInfo(r.device, computeUnits, 4, unsafe.Pointer(&v.n), nil)
			}
			return err
		},
		launch: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				v.next(i)
				err = cmp.Or(loader.SetKernelArg(r.kernel, 0, 8, unsafe.Pointer(&v.y)), loader.SetKernelArg(r.kernel, 1, 8, unsafe.Pointer(&v.x)),
					loader.SetKernelArg(r.kernel, 2, 4, unsafe.Pointer(&v.a)), loader.SetKernelArg(r.kernel, 3, 4, unsafe.Pointer(&v.n)),
					loader.EnqueueNDRangeKernel(r.queue, r.kernel, 1, nil, &v.global, nil, 0, nil, nil))
			}
			return err
		},
		transfer: func(n int) error { return write(n, r.x, r.small) },
		dispatch: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				cb := callbacks.Event(func(abi.Event, abi.ExecutionStatus) { v.n++ })
				err = loader.SetEventCallback(1, abi.CL_COMPLETE, cb.Func, cb.Data)
			}
			return err
		},
		write: write,
		read:  transfer(loader.EnqueueReadBuffer),
	}
}

func (r *rig) clxArm() arm {
	q, k, x, y := r.q, r.k, r.bx, r.by
	host := make([]float32, smallSize/4)
	return arm{
		name: "clx",
		call: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = k.SetArgs(3, uint32(i+1))
			}
			return err
		},
		query: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				_, err = clx.DeviceInfo[uint32](computeUnits).Get(q.Device())
			}
			return err
		},
		launch: func(n int) (err error) {
			q, k, x, y := q, k, x, y
			for i := 0; i < n && err == nil; i++ {
				x, y = y, x
				err = q.Run(k, clx.Global(1), clx.Args{y, x, float32(i), uint32(i)})
			}
			return err
		},
		launchWait: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				var e clx.Event
				x, y = y, x
				err = cmp.Or(q.Run(k, clx.Global(1), clx.Args{y, x, float32(i), uint32(i)}, clx.Record(&e)), e.Wait(context.Background()))
				e.Release()
			}
			return err
		},
		transfer: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = r.bx.Write(q, 0, host)
			}
			return err
		},
		wake: func(n int) (err error) {
			for i := 0; i < n && err == nil; i++ {
				var e clx.Event
				err = q.Run(k, clx.Global(1), nil, clx.Record(&e))
				<-e.Done()
				err = cmp.Or(err, e.Err())
				e.Release()
			}
			return err
		},
	}
}

// An arm that did less than it claims would look fast.
func TestEveryArmDoesItsWork(t *testing.T) {
	r := newRig(t)
	launches := func() (sum float32) {
		for _, b := range []*clx.Buffer[float32]{r.bx, r.by} {
			got, err := b.ReadAll(r.q)
			check(t, err)
			sum += got[0]
		}
		return sum
	}
	for _, a := range r.arms() {
		check(t, cmp.Or(a.call(2), a.query(2), r.by.Write(r.q, 0, []float32{0}), r.bx.Write(r.q, 0, []float32{5}), a.transfer(1)))
		want := float32(0)
		for _, launch := range []func(int) error{a.launch, a.launchWait} {
			if launch != nil {
				check(t, launch(3))
				want += 3
			}
		}
		if got := launches(); got != want {
			t.Errorf("%s: the buffers count %v launches, want %v", a.name, got, want)
		}
	}
}

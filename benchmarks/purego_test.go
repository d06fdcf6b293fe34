//go:build (linux || darwin || windows) && (amd64 || arm64)

package benchmarks

import (
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

func entry(name string) uintptr {
	f, _ := loader.Lookup(name)
	return uintptr(f)
}

func puregoArms(r raw) []arm {
	setArg, deviceInfo, launch, write := entry("clSetKernelArg"), entry("clGetDeviceInfo"), entry("clEnqueueNDRangeKernel"), entry("clEnqueueWriteBuffer")
	var typed calls
	purego.RegisterFunc(&typed.setArg, setArg)
	purego.RegisterFunc(&typed.deviceInfo, deviceInfo)
	purego.RegisterFunc(&typed.launch, launch)
	purego.RegisterFunc(&typed.write, write)

	// SyscallN is at its best with a vector of arguments that is already on the heap.
	vector := make([]uintptr, 9)
	call := func(fn uintptr, args ...uintptr) int32 {
		status, _, _ := purego.SyscallN(fn, vector[:copy(vector, args)]...)
		return int32(status)
	}
	untyped := calls{
		func(k abi.Kernel, i uint32, size uintptr, v unsafe.Pointer) int32 {
			return call(setArg, uintptr(k), uintptr(i), size, uintptr(v))
		},
		func(d abi.DeviceID, key uint32, size uintptr, v, got unsafe.Pointer) int32 {
			return call(deviceInfo, uintptr(d), uintptr(key), size, uintptr(v), uintptr(got))
		},
		func(q abi.CommandQueue, k abi.Kernel, dims uint32, offset, global, local unsafe.Pointer, n uint32, wait, event unsafe.Pointer) int32 {
			return call(launch, uintptr(q), uintptr(k), uintptr(dims), uintptr(offset), uintptr(global), uintptr(local), uintptr(n), uintptr(wait), uintptr(event))
		},
		func(q abi.CommandQueue, m abi.Mem, blocks uint32, off, size uintptr, host unsafe.Pointer, n uint32, wait, event unsafe.Pointer) int32 {
			return call(write, uintptr(q), uintptr(m), uintptr(blocks), off, size, uintptr(host), uintptr(n), uintptr(wait), uintptr(event))
		},
	}
	return []arm{typed.arm("RegisterFunc", r), untyped.arm("SyscallN", r)}
}

type calls struct {
	setArg     func(abi.Kernel, uint32, uintptr, unsafe.Pointer) int32
	deviceInfo func(abi.DeviceID, uint32, uintptr, unsafe.Pointer, unsafe.Pointer) int32
	launch     func(abi.CommandQueue, abi.Kernel, uint32, unsafe.Pointer, unsafe.Pointer, unsafe.Pointer, uint32, unsafe.Pointer, unsafe.Pointer) int32
	write      func(abi.CommandQueue, abi.Mem, uint32, uintptr, uintptr, unsafe.Pointer, uint32, unsafe.Pointer, unsafe.Pointer) int32
}

func (c calls) arm(name string, r raw) arm {
	v := r.values
	repeat := func(once func(i int) int32) func(int) error {
		return func(n int) error {
			var status int32
			for i := range n {
				status |= once(i)
			}
			return abi.Status(status).Err()
		}
	}
	return arm{
		name: name,
		call: repeat(func(i int) int32 {
			v.n = uint32(i)
			return c.setArg(r.kernel, 3, 4, unsafe.Pointer(&v.n))
		}),
		query: repeat(func(int) int32 { return c.deviceInfo(r.device, computeUnits, 4, unsafe.Pointer(&v.n), nil) }),
		launch: repeat(func(i int) int32 {
			v.next(i)
			return c.setArg(r.kernel, 0, 8, unsafe.Pointer(&v.y)) | c.setArg(r.kernel, 1, 8, unsafe.Pointer(&v.x)) |
				c.setArg(r.kernel, 2, 4, unsafe.Pointer(&v.a)) | c.setArg(r.kernel, 3, 4, unsafe.Pointer(&v.n)) |
				c.launch(r.queue, r.kernel, 1, nil, unsafe.Pointer(&v.global), nil, 0, nil, nil)
		}),
		transfer: repeat(func(int) int32 {
			return c.write(r.queue, r.x, abi.CL_TRUE, 0, smallSize, unsafe.Pointer(&r.small[0]), 0, nil, nil)
		}),
	}
}

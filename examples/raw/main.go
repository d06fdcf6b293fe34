// Raw computes y = a*x + y on the first OpenCL device with packages abi and
// loader alone, call for call as a C program would.
package main

import (
	"errors"
	"fmt"
	"log"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

const source = `
kernel void saxpy(global float *y, global const float *x, float a) {
	size_t i = get_global_id(0);
	y[i] += a * x[i];
}`

func main() {
	log.SetFlags(0)
	device, err := firstDevice()
	if err != nil {
		log.Fatal(err)
	}
	x, y := []float32{1, 2, 3}, []float32{10, 20, 30}
	if err := saxpy(device, 2, x, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y)
}

func firstDevice() (abi.DeviceID, error) {
	var platforms [16]abi.PlatformID
	var n abi.Uint
	if err := loader.GetPlatformIDs(abi.Uint(len(platforms)), &platforms[0], &n); err != nil {
		return 0, fmt.Errorf("list the platforms: %w", err)
	}
	for _, p := range platforms[:min(int(n), len(platforms))] {
		var device abi.DeviceID
		if loader.GetDeviceIDs(p, abi.CL_DEVICE_TYPE_ALL, 1, &device, nil) == nil {
			return device, nil
		}
	}
	return 0, errors.New("no OpenCL platform has a device")
}

// saxpy adds a*x to y. The two have the same length, which is not 0.
func saxpy(device abi.DeviceID, a float32, x, y []float32) error {
	arena := abi.AcquireArena()
	defer arena.Release()

	context, err := loader.CreateContext(nil, 1, &device, 0, 0)
	if err != nil {
		return fmt.Errorf("create a context: %w", err)
	}
	defer loader.ReleaseContext(context)
	queue, err := loader.CreateCommandQueue(context, device, 0)
	if err != nil {
		return fmt.Errorf("create a queue: %w", err)
	}
	defer loader.ReleaseCommandQueue(queue)

	program, err := loader.CreateProgramWithSource(context, 1, arena.CStrings([]string{source}), nil)
	if err != nil {
		return fmt.Errorf("create the program: %w", err)
	}
	defer loader.ReleaseProgram(program)
	if err := loader.BuildProgram(program, 0, nil, nil, 0, 0); err != nil {
		return fmt.Errorf("build the program: %w", err)
	}
	kernel, err := loader.CreateKernel(program, arena.CString("saxpy"))
	if err != nil {
		return fmt.Errorf("create the kernel: %w", err)
	}
	defer loader.ReleaseKernel(kernel)

	n := abi.Size(len(y))
	size := n * unsafe.Sizeof(y[0])
	var buffers [2]abi.Mem
	for i, data := range [][]float32{y, x} {
		buffers[i], err = loader.CreateBuffer(context, abi.CL_MEM_COPY_HOST_PTR, size, unsafe.Pointer(&data[0]))
		if err != nil {
			return fmt.Errorf("create a buffer: %w", err)
		}
		defer loader.ReleaseMemObject(buffers[i])
	}

	if err := errors.Join(setArg(kernel, 0, buffers[0]), setArg(kernel, 1, buffers[1]), setArg(kernel, 2, a)); err != nil {
		return fmt.Errorf("set the arguments: %w", err)
	}
	if err := loader.EnqueueNDRangeKernel(queue, kernel, 1, nil, &n, nil, 0, nil, nil); err != nil {
		return fmt.Errorf("launch the kernel: %w", err)
	}
	if err := loader.EnqueueReadBuffer(queue, buffers[0], abi.CL_TRUE, 0, size, unsafe.Pointer(&y[0]), 0, nil, nil); err != nil {
		return fmt.Errorf("read the result: %w", err)
	}
	return nil
}

func setArg[T abi.Mem | abi.Float](kernel abi.Kernel, index abi.Uint, value T) error {
	return loader.SetKernelArg(kernel, index, unsafe.Sizeof(value), unsafe.Pointer(&value))
}

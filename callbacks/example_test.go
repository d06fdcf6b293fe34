// The Windows tests run under Wine, which refuses this callback.

//go:build !windows

package callbacks_test

import (
	"fmt"
	"log"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/loader"
)

// The driver calls a Go func when it destroys a buffer.
func Example() {
	var platform abi.PlatformID
	if err := loader.GetPlatformIDs(1, &platform, nil); err != nil {
		log.Fatal(err)
	}
	var device abi.DeviceID
	if err := loader.GetDeviceIDs(platform, abi.CL_DEVICE_TYPE_ALL, 1, &device, nil); err != nil {
		log.Fatal(err)
	}
	c, err := loader.CreateContext(nil, 1, &device, 0, 0)
	if err != nil {
		log.Fatal(err)
	}
	defer loader.ReleaseContext(c)
	buffer, err := loader.CreateBuffer(c, abi.CL_MEM_READ_WRITE, 1024, nil)
	if err != nil {
		log.Fatal(err)
	}

	destroyed := make(chan abi.Mem, 1) // with room, so that the func never blocks the driver
	cb := callbacks.MemDestructor(func(m abi.Mem) { destroyed <- m })
	if err := loader.SetMemObjectDestructorCallback(buffer, cb.Func, cb.Data); err != nil {
		cb.Drop()
		log.Fatal(err)
	}
	if err := loader.ReleaseMemObject(buffer); err != nil {
		log.Fatal(err)
	}
	fmt.Println("the buffer is gone:", <-destroyed == buffer)
	// Output: the buffer is gone: true
}

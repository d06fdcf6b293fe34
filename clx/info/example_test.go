package info_test

import (
	"fmt"
	"log"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/info"
)

// Each key gives its value in the proper Go type.
func Example() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	b, err := clx.NewBuffer[float32](c, 100, &clx.BufferOptions{Access: clx.ReadOnly})
	if err != nil {
		log.Fatal(err)
	}

	size, err := info.MemSize.Get(b) // an int
	if err != nil {
		log.Fatal(err)
	}
	flags, err := info.MemFlags.Get(b) // an abi.MemFlags
	if err != nil {
		log.Fatal(err)
	}
	available, err := info.DeviceAvailable.Get(c.Queue().Device()) // a bool
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(size, flags, available)
	// Output: 400 CL_MEM_READ_ONLY true
}

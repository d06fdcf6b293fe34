package abi_test

import (
	"fmt"

	"github.com/opencl/opencl/abi"
)

// The arguments of a C call are made in an arena, and freed together.
func ExampleArena() {
	arena := abi.AcquireArena()
	defer arena.Release()

	sizes := abi.Make[abi.Size](arena, 3)
	sizes[0] = 640
	for _, name := range []string{"blur", "sharpen"} {
		mark := arena.Mark()
		p := arena.CString(name) // a const char *, as loader.CreateKernel takes it
		fmt.Println(abi.GoString(p), sizes)
		arena.Reset(mark) // frees p, and keeps sizes
	}
	// Output:
	// blur [640 0 0]
	// sharpen [640 0 0]
}

package benchmarks

import "github.com/opencl/opencl/abi"

// An arm is one way to reach OpenCL. Each func does its work n times, and is nil where the arm takes no part.
type arm struct {
	name       string
	call       func(n int) error // set one argument of four bytes
	query      func(n int) error // ask the device for its compute units
	launch     func(n int) error // set four arguments that all change, and launch one work-item
	launchWait func(n int) error // the same with an event, which it waits for and releases
	transfer   func(n int) error // write smallSize bytes, blocking
	dispatch   func(n int) error // register a new closure on an event, which the empty library calls at once
	wake       func(n int) error // launch, and sleep on a channel until a callback says that it has ended

	write, read func(n int, mem abi.Mem, host []byte) error
}

const (
	computeUnits = abi.CL_DEVICE_MAX_COMPUTE_UNITS
	smallSize    = 64
)

// raw is what the arms below clx work on.
type raw struct {
	device abi.DeviceID
	queue  abi.CommandQueue
	kernel abi.Kernel
	x, y   abi.Mem
	values *values // in an arena
	small  []byte  // in an arena
}

// values are the things that calls take the address of.
type values struct {
	x, y   abi.Mem
	a      float32
	n      uint32
	global abi.Size
	event  abi.Event
}

// next changes all four arguments of the kernel.
func (v *values) next(i int) { v.x, v.y, v.a, v.n = v.y, v.x, float32(i), uint32(i) }

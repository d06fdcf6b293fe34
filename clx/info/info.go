// Package info has a typed key for each core parameter of OpenCL's 16 query
// functions, the clGet*Info family:
//
//	units, err := info.DeviceMaxComputeUnits.Get(device) // a uint32
//	log, err := info.ProgramBuildLog.Get(program, device)
//
// A key has the name of its C constant in CamelCase. A key that the driver does not
// know is errors.ErrUnsupported.
//
// A cl_bool is a bool, a size_t an int, and a time in nanoseconds a time.Duration.
// Arrays, and names that C joins with spaces or semicolons, are slices. Platforms
// and devices are those of package clx; other objects are raw handles, which the
// query does not retain.
//
// The key of an extension is one line:
//
//	const warpSize clx.DeviceInfo[uint32] = abi.CL_DEVICE_WARP_SIZE_NV
package info

import "github.com/opencl/opencl/clx"

// A Value is the outcome of reading one key.
type Value struct {
	Name  string // of the C constant, such as "CL_DEVICE_NAME"
	Value any    // what the key's Get returns, or nil if Err is not nil
	Err   error
}

// Platform reads every core parameter of clGetPlatformInfo, older ones first.
func Platform(p *clx.Platform) []Value { return platformValues(p) }

// Device reads every core parameter of clGetDeviceInfo, older ones first.
func Device(d *clx.Device) []Value { return deviceValues(d) }

func read[O, T any](name string, get func(O) (T, error), object O) Value {
	v, err := get(object)
	if err != nil {
		return Value{Name: name, Err: err}
	}
	return Value{Name: name, Value: v}
}

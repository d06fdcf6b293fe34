// Package abi is the vocabulary of the OpenCL C API in Go: its scalars, vectors,
// handles, structs, constants and statuses, and an [Arena] for the memory that
// calls read and write. It calls nothing; package loader does.
//
// It covers OpenCL 1.0 to 3.1 and every extension that is not experimental.
//
//   - A typedef's name is its C name in CamelCase: cl_device_id is [DeviceID].
//   - The scalars, such as [Int] and [Float], are aliases of Go's types. All other
//     typedefs are distinct types, and enums and bit sets print their C names.
//   - Constants keep their C names and are untyped, but for those of type [Status].
//     Go has no constants for CL_NAN, CL_INFINITY, CL_HUGE_VAL and CL_HUGE_VALF;
//     use package math.
//   - Structs and vectors have the size that they have in C, and structs the same
//     offsets. Go aligns a vector only as one of its lanes, where C aligns it to its
//     whole size, so a struct of your own that holds vectors may need padding.
package abi

// Size is size_t.
type Size = uintptr

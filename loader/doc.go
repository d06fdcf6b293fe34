// Package loader opens the system's OpenCL library and calls it, without cgo.
//
// Each command of OpenCL 1.0 to 3.1 is a function here, and each command of an
// extension a method of [Extensions]. They have the C name less "cl" and the C
// parameters in order, with these changes:
//
//   - A cl_int result, or a last parameter errcode_ret, becomes an error that is nil
//     or an [abi.Status].
//   - Any call can also fail with [ErrNoLibrary], or with errors.ErrUnsupported if
//     the library lacks the function. So void functions return an error too.
//   - A callback and its user_data are each a uintptr; see package callbacks.
//
// Nothing else is checked: what would crash a C program crashes a Go one. Package
// clx is the safe layer.
//
// # Memory
//
// A pointer argument may point to Go memory, which is moved to the heap if need be
// and lives until the call returns. With memory that is on the heap or in an
// [abi.Arena] already, a call that succeeds allocates nothing. Memory that the driver
// keeps after the call, as in a non-blocking transfer, must be pinned with a
// runtime.Pinner until the driver is done with it.
//
// # The library
//
// The first call opens the library, as [Load] describes. Calls in which drivers are
// known to replace the process's signal handlers put Go's back before they return.
// CLX_LOG=1 logs every call to standard error; see [SetLogger].
//
// Everything here may be used from several goroutines, as far as OpenCL allows.
package loader

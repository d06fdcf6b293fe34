package clx

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

var (
	// ErrNoLibrary means that no OpenCL library could be opened. The error that wraps it says what was tried.
	ErrNoLibrary = loader.ErrNoLibrary

	// ErrNoDevice means that the library offers no device, or none that CLX_DEVICE names.
	ErrNoDevice = errors.New("no OpenCL device")

	// ErrReleased means that an object was used after its Release, or after that of its context.
	ErrReleased = errors.New("released")
)

// An opError names the operation that failed.
type opError struct {
	op  string
	err error
}

func (e *opError) Error() string { return "clx: " + e.op + ": " + e.err.Error() }
func (e *opError) Unwrap() error { return e.err }

// wrap makes err an error of the public operation op, and explains a bare status where it can. Nil stays nil.
func wrap(op string, err error) error {
	if err == nil {
		return nil
	}
	if status, ok := err.(abi.Status); ok && causes[status] != "" {
		err = fmt.Errorf("%w: %s", status, causes[status])
	}
	return &opError{op, err}
}

var causes = map[abi.Status]string{
	abi.CL_MEM_OBJECT_ALLOCATION_FAILURE: "the device is out of memory",
	abi.CL_OUT_OF_HOST_MEMORY:            "the driver is out of host memory",
	abi.CL_OUT_OF_RESOURCES:              "the device ran out of memory or registers, or a kernel accessed memory out of bounds",
	abi.CL_PROFILING_INFO_NOT_AVAILABLE:  "the command must be complete, on a queue made with Profiling",
	abi.CL_KERNEL_ARG_INFO_NOT_AVAILABLE: "the driver keeps no parameter information for this program",
	abi.CL_INVALID_PROGRAM_EXECUTABLE:    "the program is not built for this device",
}

// A refusal is an error found before calling the driver. It matches the status that stands for it in OpenCL,
// or errors.ErrUnsupported, and prints only the cause.
type refusal struct {
	class error
	cause string
}

func (e *refusal) Error() string { return e.cause }
func (e *refusal) Unwrap() error { return e.class }

func refuse(class error, format string, args ...any) error {
	return &refusal{class, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return refuse(abi.CL_INVALID_VALUE, format, args...) }

func unsupported(format string, args ...any) error {
	return refuse(errors.ErrUnsupported, "unsupported: "+format, args...)
}

// A PanicError is a panic in a func that clx ran for the caller.
type PanicError struct {
	Value any    // what was passed to panic; nil if the func called runtime.Goexit
	Stack []byte // of the goroutine at that moment
}

// Error returns the panic's value. It leaves out the stack.
func (e *PanicError) Error() string {
	if e == nil {
		return "<nil>"
	}
	if e.Value == nil {
		return "the func called runtime.Goexit"
	}
	return fmt.Sprint("panic: ", e.Value)
}

// Unwrap returns the panic's value if that is an error.
func (e *PanicError) Unwrap() error {
	err, _ := orZero(e).Value.(error)
	return err
}

// protect calls a user's func f and then ended, however f ends. After runtime.Goexit it does not return.
func protect(f func() error, ended func(error)) {
	var err error
	returned := false
	defer func() {
		if !returned {
			err = &PanicError{Value: recover(), Stack: debug.Stack()}
		}
		ended(err)
	}()
	err = f()
	returned = true
}

// orZero returns the options that o points to, or the defaults.
func orZero[T any](o *T) (v T) {
	if o != nil {
		v = *o
	}
	return v
}

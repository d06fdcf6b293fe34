package loader

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/internal/ccall"
)

// A command describes a C function of the registry.
type command struct {
	name    string
	origin  string // "OpenCL 1.2", or the name of its extension
	returns returns
	// params holds "name:verb" for each parameter but errcode_ret. The verb is x for
	// hexadecimal, u for an unsigned number and i for a signed one of 32 bits.
	params string
}

// returns says how a command gives its outcome.
type returns uint8

const (
	returnsValue   returns = iota // a value and no status
	returnsStatus                 // a status
	returnsErrcode                // a value, and a status through errcode_ret
	returnsNothing
)

// commandIndex returns the index in commands of the C name, or -1.
func commandIndex(name string) int {
	return slices.IndexFunc(commands[:], func(c command) bool { return c.name == name })
}

var (
	core      [numCore]atomic.Uintptr // each core command's address, or 0 before its first call
	discovery sync.Mutex              // held during clGetDeviceIDs
)

// resolve is the slow start of a core command's first call.
func resolve(i int) (uintptr, error) {
	fn, err := export(&commands[i])
	core[i].Store(fn)
	return fn, err
}

// export returns the address of the library's own function for c.
func export(c *command) (uintptr, error) {
	lib, err := load()
	if err != nil {
		return 0, err
	}
	fn := lib.Symbol(c.name)
	if fn == 0 {
		return 0, fmt.Errorf("%w: the OpenCL library %s has no %s", errors.ErrUnsupported, lib.name, c)
	}
	remember(fn, c)
	return fn, nil
}

func (c *command) String() string {
	if c.origin == "" {
		return c.name
	}
	return c.name + " (" + c.origin + ")"
}

var errcodes = sync.Pool{New: func() any { return new(abi.Status) }}

// create calls fn with args and then an errcode_ret.
func create(fn uintptr, args ...uintptr) (uintptr, error) {
	status := errcodes.Get().(*abi.Status)
	defer errcodes.Put(status)
	*status = abi.CL_SUCCESS
	var all [ccall.MaxArgs]uintptr
	n := copy(all[:], args)
	all[n] = ccall.Ptr(status)
	r := ccall.Call(fn, all[:n+1]...)
	return r, status.Err()
}

// A Func is the address of a C function.
type Func uintptr

// Lookup returns the function that the library exports under a C name, which the
// registry need not know. If there is none the error is errors.ErrUnsupported. For
// the functions of extensions, see [Extensions.Lookup].
func Lookup(name string) (Func, error) {
	c := &command{name: name}
	if i := commandIndex(name); i >= 0 {
		c = &commands[i]
	}
	fn, err := export(c)
	return Func(fn), err
}

// Call calls f with up to 16 integers or pointers, and returns the whole result
// register: convert it to an [abi.Status] if f returns a cl_int. Call panics if f is 0
// or there are more arguments.
//
// Write a pointer as uintptr(unsafe.Pointer(p)) in the argument list itself, which
// keeps *p alive and in place during the call. On macOS on arm64, f must not have two
// adjacent parameters narrower than 64 bits after its eighth.
//
//go:uintptrescapes
func (f Func) Call(args ...uintptr) uintptr { return ccall.Call(uintptr(f), args...) }

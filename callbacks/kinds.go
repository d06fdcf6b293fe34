package callbacks

import (
	"bytes"
	"slices"
	"sync"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/internal/ccall"
)

// entry makes a C function of dispatch on first use. A dispatcher takes whole
// words, narrowing those whose upper half C leaves undefined, and returns a word
// because Windows demands one.
func entry(dispatch any) func() uintptr {
	return sync.OnceValue(func() uintptr { return newCFunc(dispatch) })
}

// Event returns a callback for clSetEventCallback, which fires once. A negative
// status means that the command failed; some drivers then pass CL_COMPLETE, or
// never call, in which case the callback must be dropped.
func Event(f func(abi.Event, abi.ExecutionStatus)) Callback {
	return register(eventEntry, f, f == nil)
}

var eventEntry = entry(func(event, status, token uintptr) uintptr {
	if f, ok := take[func(abi.Event, abi.ExecutionStatus)](token); ok {
		contain(func() { f(abi.Event(event), abi.ExecutionStatus(int32(status))) })
	}
	return 0
})

// Program returns a callback for clBuildProgram, clCompileProgram, clLinkProgram
// or clSetProgramReleaseCallback, which fires once. When a build fails some
// drivers call it and some do not, so drop it after any error. Wine never
// calls it.
func Program(f func(abi.Program)) Callback {
	return register(programEntry, f, f == nil)
}

// ContextDestructor returns a callback for clSetContextDestructorCallback, which
// fires once. The handle identifies the context and is no longer usable.
func ContextDestructor(f func(abi.Context)) Callback {
	return register(contextEntry, f, f == nil)
}

// MemDestructor returns a callback for clSetMemObjectDestructorCallback, which
// fires once. The handle identifies the object and is no longer usable.
func MemDestructor(f func(abi.Mem)) Callback {
	return register(memEntry, f, f == nil)
}

var (
	programEntry = entry(dispatchHandle[abi.Program])
	contextEntry = entry(dispatchHandle[abi.Context])
	memEntry     = entry(dispatchHandle[abi.Mem])
)

func dispatchHandle[H ~uintptr](handle, token uintptr) uintptr {
	if f, ok := take[func(H)](token); ok {
		contain(func() { f(H(handle)) })
	}
	return 0
}

// ContextError returns a callback for clCreateContext or clCreateContextFromType.
// It fires for each error that the driver reports, perhaps on several threads at
// once, until it is dropped. f may keep the message and the driver's private data.
func ContextError(f func(message string, private []byte)) Callback {
	return register(contextErrorEntry, f, f == nil)
}

var contextErrorEntry = entry(func(message, private, size, token uintptr) uintptr {
	if token == 0 && size == 0 {
		token, private = private, 0 // Oclgrind passes the two the wrong way round
	}
	if f, ok := find[func(string, []byte)](token); ok {
		contain(func() {
			f(abi.GoString((*byte)(ccall.Pointer(message))), bytes.Clone(array[byte](private, size)))
		})
	}
	return 0
})

// SVMFree returns a callback for clEnqueueSVMFree, which fires once. The driver
// then leaves freeing the blocks to f, which may keep the slice.
func SVMFree(f func(abi.CommandQueue, []unsafe.Pointer)) Callback {
	return register(svmFreeEntry, f, f == nil)
}

var svmFreeEntry = entry(func(queue, count, blocks, token uintptr) uintptr {
	if f, ok := take[func(abi.CommandQueue, []unsafe.Pointer)](token); ok {
		contain(func() {
			f(abi.CommandQueue(queue), slices.Clone(array[unsafe.Pointer](blocks, uintptr(uint32(count)))))
		})
	}
	return 0
})

// NativeKernel returns a callback for clEnqueueNativeKernel, which fires once.
// That call has no user_data, so the argument block must begin with the callback's
// Data, as a uintptr. f gets the driver's copy of the whole block, which is valid
// until f returns.
//
// f runs on a goroutine of its own while the driver's thread waits, so it may end
// with [runtime.Goexit]. That is reported like a panic, and the command completes.
func NativeKernel(f func(block unsafe.Pointer)) Callback {
	return register(nativeKernelEntry, f, f == nil)
}

var nativeKernelEntry = entry(func(addr uintptr) uintptr {
	if addr == 0 {
		return 0
	}
	block := ccall.Pointer(addr)
	if f, ok := take[func(unsafe.Pointer)](*(*uintptr)(block)); ok {
		done := make(chan struct{})
		go func() {
			defer close(done)
			contain(func() { f(block) })
		}()
		<-done
	}
	return 0
})

// array views n elements of C memory, or none if addr is null.
func array[T any](addr, n uintptr) []T {
	if addr == 0 {
		return nil
	}
	return unsafe.Slice((*T)(ccall.Pointer(addr)), n)
}

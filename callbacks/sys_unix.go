//go:build (linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios)

package callbacks

import (
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/opencl/opencl/internal/ccall"
)

func newCFunc(f any) uintptr {
	ccall.KeepThreadsAttached()
	return purego.NewCallback(f)
}

// startThread calls the C function fn with arg on a new thread that is not Go's.
func startThread(fn, arg uintptr) bool {
	create, err := purego.Dlsym(purego.RTLD_DEFAULT, "pthread_create")
	if err != nil {
		return false
	}
	detach, err := purego.Dlsym(purego.RTLD_DEFAULT, "pthread_detach")
	if err != nil {
		return false
	}
	var thread uintptr
	if status, _, _ := purego.SyscallN(create, uintptr(unsafe.Pointer(&thread)), 0, fn, arg); int32(status) != 0 {
		return false
	}
	purego.SyscallN(detach, thread)
	return true
}

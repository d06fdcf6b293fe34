//go:build (linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios)

package dl

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// Process returns a Library of the symbols that are already in the process, if
// the system has such a thing.
func Process() (Library, bool) { return Library{purego.RTLD_DEFAULT}, true }

func open(name string) (uintptr, error) {
	runtime.LockOSThread() // dlerror reports on its own thread's last call
	defer runtime.UnlockOSThread()
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func symbol(handle uintptr, name string) uintptr {
	addr, _ := purego.Dlsym(handle, name) // 0 says all that the error does
	return addr
}

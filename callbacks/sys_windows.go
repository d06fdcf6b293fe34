//go:build amd64 || arm64

package callbacks

import (
	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"
)

func newCFunc(f any) uintptr {
	return purego.NewCallback(f)
}

var createThread = windows.NewLazySystemDLL("kernel32.dll").NewProc("CreateThread")

// startThread calls the C function fn with arg on a new thread that is not Go's.
func startThread(fn, arg uintptr) bool {
	thread, _, _ := createThread.Call(0, 0, fn, arg, 0, 0)
	if thread == 0 {
		return false
	}
	windows.CloseHandle(windows.Handle(thread))
	return true
}

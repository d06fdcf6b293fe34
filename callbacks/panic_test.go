//go:build (linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios) || (windows && (amd64 || arm64))

package callbacks

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/internal/ccall"
)

type panicReport struct {
	value any
	stack string
}

func catchPanics(t *testing.T) chan panicReport {
	reports := make(chan panicReport, 1)
	SetPanicHandler(func(value any, stack []byte) { reports <- panicReport{value, string(stack)} })
	t.Cleanup(func() { SetPanicHandler(nil) })
	return reports
}

//go:noinline
func explode() { panic("boom") }

func TestPanicGoesToHandler(t *testing.T) {
	reports := catchPanics(t)
	for _, k := range kinds {
		c := k.make(explode)
		k.fire(c)
		c.Drop()
		if r := <-reports; r.value != "boom" || !strings.Contains(r.stack, "explode") {
			t.Errorf("%s: reported %v at\n%s", k.name, r.value, r.stack)
		}
	}
}

func TestPanicsArePrinted(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	defer func(old *os.File) { os.Stderr = old }(os.Stderr)
	os.Stderr = log

	kinds[0].fire(kinds[0].make(explode))
	SetPanicHandler(func(any, []byte) { panic("from the handler") })
	defer SetPanicHandler(nil)
	kinds[0].fire(kinds[0].make(explode))

	text, err := os.ReadFile(log.Name())
	if err != nil || !strings.Contains(string(text), "callback: boom") || !strings.Contains(string(text), "callback: from the handler") {
		t.Errorf("printed %s, %v", text, err)
	}
}

func TestNativeKernelSurvivesGoexitOnForeignThread(t *testing.T) {
	reports := catchPanics(t)
	a := abi.AcquireArena()
	defer a.Release()
	c := NativeKernel(func(unsafe.Pointer) { runtime.Goexit() })
	if !startThread(c.Func, ccall.Ptr(abi.Copy(a, []uintptr{c.Data}))) {
		t.Fatal("no thread")
	}
	if r := <-reports; r.value != errGoexit {
		t.Errorf("reported %v", r.value)
	}
}

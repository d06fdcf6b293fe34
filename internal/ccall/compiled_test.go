//go:build (linux || darwin) && !android && !ios && (amd64 || arm64)

package ccall

import (
	"runtime"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/opencl/opencl/internal/testenv"
)

// compiled returns a function of testdata/probe.c.
func compiled(t *testing.T, name string) uintptr {
	t.Helper()
	library, err := purego.Dlopen(testenv.BuildLibrary(t, "testdata/probe.c"), purego.RTLD_NOW)
	if err != nil {
		t.Fatal(err)
	}
	fn, err := purego.Dlsym(library, name)
	if err != nil {
		t.Fatal(err)
	}
	return fn
}

// wantZero checks that fn returns 0 for args, whichever way it is called.
func wantZero(t *testing.T, fn uintptr, args []uintptr) {
	t.Helper()
	inList, _ := Run([]Frame{frame(fn, args...), frame(fn, args...)})
	if got := [...]int32{Status(fn, args...), int32(Call(fn, args...)), inList}; got != [3]int32{} {
		t.Errorf("%d arguments: Status, Call and Run give %v, want zeros", len(args), got)
	}
}

func TestStackAlignment(t *testing.T) {
	fn := compiled(t, "misalignment")
	for n := range MaxArgs + 1 {
		wantZero(t, fn, words(n))
	}
}

func TestMixedWidths(t *testing.T) {
	args := make([]uintptr, 14)
	for i := range args {
		args[i] = uintptr(-1 - i)
	}
	wantZero(t, compiled(t, "mixed"), args)
}

func TestNoAllocations(t *testing.T) {
	fn := compiled(t, "nothing")
	list := []Frame{frame(fn, words(4)...), frame(fn, words(9)...)}
	for way, call := range map[string]func(){
		"Status": func() { Status(fn, 1, 2, 3, fn) },
		"Call":   func() { Call(fn, 1, 2, 3, 4, 5, 6, 7, 8, fn) },
		"Run":    func() { Run(list) },
	} {
		if n := testing.AllocsPerRun(1000, call); n != 0 {
			t.Errorf("%s allocates %v times", way, n)
		}
	}
}

// Under -race this fails unless a call orders what came before it with what
// follows a later call on another goroutine.
func TestCallsOrderMemory(t *testing.T) {
	swap := compiled(t, "swap_flag")
	value := 0
	go func() {
		value = 42
		Run([]Frame{frame(swap, 1)})
	}()
	for Status(swap, 0) == 0 {
		runtime.Gosched()
	}
	if value != 42 {
		t.Errorf("value = %d, want 42", value)
	}
}

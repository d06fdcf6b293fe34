//go:build (linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios) || (windows && (amd64 || arm64))

package ccall

import (
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
)

// cFunc returns a C function of n words that calls f. Callbacks stand in for
// compiled C here so that these tests run on every system without a compiler.
func cFunc(n int, f func(args []uintptr) uintptr) uintptr {
	word := reflect.TypeFor[uintptr]()
	signature := reflect.FuncOf(slices.Repeat([]reflect.Type{word}, n), []reflect.Type{word}, false)
	return purego.NewCallback(reflect.MakeFunc(signature, func(in []reflect.Value) []reflect.Value {
		args := make([]uintptr, n)
		for i, v := range in {
			args[i] = uintptr(v.Uint())
		}
		return []reflect.Value{reflect.ValueOf(f(args))}
	}).Interface())
}

// words returns n distinct values that use all 64 bits.
func words(n int) []uintptr {
	args := make([]uintptr, n)
	for i := range args {
		args[i] = 0x9e3779b97f4a7c15 * uintptr(i+1)
	}
	return args
}

func frame(fn uintptr, args ...uintptr) Frame {
	f := Frame{Fn: fn, N: uintptr(len(args))}
	copy(f.Args[:], args)
	return f
}

func TestEveryArgumentCount(t *testing.T) {
	const result, status = 0x12345678_ffffffe2, -30
	for n := range MaxArgs + 1 {
		var got []uintptr
		fn := cFunc(n, func(args []uintptr) uintptr { got = args; return result })
		want := words(n)
		check := func(way string, resultOK bool) {
			if !resultOK || got == nil || !slices.Equal(got, want) {
				t.Errorf("%s with %d arguments: result right: %v; got %x, want %x", way, n, resultOK, got, want)
			}
			got = nil
		}
		check("Status", Status(fn, want...) == status)
		check("Call", Call(fn, want...) == result)
		s, failed := Run([]Frame{frame(fn, want...)})
		check("Run", s == status && failed == 0)
	}
}

func TestRun(t *testing.T) {
	var ran []uintptr
	record := func(args []uintptr) uintptr { ran = append(ran, args[0]); return args[len(args)-1] }
	short, long := cFunc(2, record), cFunc(MaxArgs, record)
	step := func(id, result uintptr) Frame { return frame(short, id, result) }
	longStep := func(id, result uintptr) Frame {
		return Frame{Fn: long, N: MaxArgs, Args: [MaxArgs]uintptr{0: id, MaxArgs - 1: result}}
	}
	for _, tc := range []struct {
		name   string
		list   []Frame
		ran    []uintptr
		status int32
		failed int
	}{
		{"nil", nil, nil, 0, -1},
		{"all skipped", []Frame{{}, {N: 3}}, nil, 0, -1},
		{"in order", []Frame{step(1, 0), longStep(2, 0), {}, step(3, 0)}, []uintptr{1, 2, 3}, 0, -1},
		{"high half ignored", []Frame{step(1, 1<<32), step(2, 0)}, []uintptr{1, 2}, 0, -1},
		{"first fails", []Frame{step(1, 7), step(2, 0)}, []uintptr{1}, 7, 0},
		{"middle fails", []Frame{{}, step(1, 0), longStep(2, 1<<31), step(3, 0)}, []uintptr{1, 2}, -1 << 31, 2},
		{"last fails", []Frame{longStep(1, 0), step(2, 0xffffffff)}, []uintptr{1, 2}, -1, 1},
	} {
		ran = nil
		status, failed := Run(tc.list)
		if status != tc.status || failed != tc.failed || !slices.Equal(ran, tc.ran) {
			t.Errorf("%s: ran %v with status %d at %d, want %v with %d at %d",
				tc.name, ran, status, failed, tc.ran, tc.status, tc.failed)
		}
	}
}

//go:noinline
func useStack(depth int) byte {
	var pad [1024]byte
	if depth > 0 {
		pad[depth%len(pad)] = useStack(depth - 1)
	}
	return pad[depth/len(pad)]
}

func TestCallbackMovesStack(t *testing.T) {
	const result = 0xabcdef01_00000005
	// The function stores through its first argument and returns its last.
	fn := cFunc(9, func(args []uintptr) uintptr {
		useStack(256)
		*(*int)(Pointer(args[0])) = 42
		return args[8]
	})
	for way, call := range map[string]func() (out int, resultOK bool){
		"Status": func() (out int, resultOK bool) {
			resultOK = Status(fn, Ptr(&out), 0, 0, 0, 0, 0, 0, 0, result) == 5
			return
		},
		"Call": func() (out int, resultOK bool) {
			resultOK = Call(fn, Addr(unsafe.Pointer(&out)), 0, 0, 0, 0, 0, 0, 0, result) == result
			return
		},
		"Run": func() (out int, resultOK bool) {
			var first int
			list := [...]Frame{
				{Fn: fn, N: 9, Args: [MaxArgs]uintptr{Ptr(&first)}},
				{Fn: fn, N: 9, Args: [MaxArgs]uintptr{0: Ptr(&out), 8: result}},
			}
			status, failed := Run(list[:])
			return out, first == 42 && status == 5 && failed == 1
		},
	} {
		var wg sync.WaitGroup
		wg.Go(func() { // a new goroutine has a small stack
			var local byte
			before := uintptr(unsafe.Pointer(&local))
			if out, resultOK := call(); out != 42 || !resultOK {
				t.Errorf("%s: out-parameter %d, want 42; result right: %v", way, out, resultOK)
			}
			if before == uintptr(unsafe.Pointer(&local)) {
				t.Errorf("%s: the stack did not move", way)
			}
		})
		wg.Wait()
	}
}

func TestConcurrentAndNestedCalls(t *testing.T) {
	var sum uintptr // of the numbers up to its argument
	sum = cFunc(1, func(args []uintptr) uintptr {
		if args[0] == 0 {
			runtime.Gosched()
			return 0
		}
		return args[0] + Call(sum, args[0]-1)
	})
	var wg sync.WaitGroup
	for n := range uintptr(8) {
		wg.Go(func() {
			for range 100 {
				if got, want := Call(sum, n), n*(n+1)/2; got != want {
					t.Errorf("sum(%d) = %d, want %d", n, got, want)
					return
				}
			}
		})
	}
	runtime.GC()
	wg.Wait()
}

func TestBadCallsPanic(t *testing.T) {
	fn := cFunc(0, func([]uintptr) uintptr { return 0 })
	for name, call := range map[string]func(){
		"Status of nil":   func() { Status(0) },
		"Call of nil":     func() { Call(0) },
		"Status, 17 args": func() { Status(fn, words(MaxArgs+1)...) },
		"Call, 17 args":   func() { Call(fn, words(MaxArgs+1)...) },
	} {
		func() {
			defer func() {
				if got := recover(); got != badCall {
					t.Errorf("%s: recovered %v", name, got)
				}
			}()
			call()
		}()
	}
}

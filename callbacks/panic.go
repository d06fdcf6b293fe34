package callbacks

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"
)

var panicHandler atomic.Pointer[func(value any, stack []byte)]

var errGoexit = errors.New("runtime.Goexit was called")

// SetPanicHandler sets the func that learns of a panic in any callback. It gets the
// panic's value, or an error for a call of [runtime.Goexit], and the stack at that
// point. It runs where the callback did, under the same rules, and when it returns
// the driver carries on.
//
// The default, which nil restores, prints both to standard error. So does a panic
// in the handler itself.
func SetPanicHandler(handler func(value any, stack []byte)) {
	if handler == nil {
		panicHandler.Store(nil)
		return
	}
	panicHandler.Store(&handler)
}

// contain runs f, and reports it if f does not return.
func contain(f func()) {
	returned := false
	defer func() {
		if !returned {
			report(recover())
		}
	}()
	f()
	returned = true
}

// report passes on a recovered value, which is nil for Goexit.
func report(value any) {
	if value == nil {
		value = errGoexit
	}
	defer func() {
		if second := recover(); second != nil {
			printPanic(second, debug.Stack())
		}
	}()
	handler := printPanic
	if h := panicHandler.Load(); h != nil {
		handler = *h
	}
	handler(value, debug.Stack())
}

func printPanic(value any, stack []byte) {
	fmt.Fprintf(os.Stderr, "callbacks: panic in an OpenCL callback: %v\n%s", value, stack)
}

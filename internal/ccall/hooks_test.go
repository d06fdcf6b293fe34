//go:build (linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios) || (windows && (amd64 || arm64))

package ccall

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/opencl/opencl/internal/testenv"
)

func TestObserve(t *testing.T) {
	const pause = 2 * time.Millisecond
	fn := cFunc(2, func(args []uintptr) uintptr { time.Sleep(2 * pause); return args[1] })
	var seen [][]uintptr // the arguments, then the result
	Observe(func(got uintptr, args []uintptr, result uintptr, took time.Duration) {
		if got != fn || took < pause {
			t.Errorf("saw %#x take %v, want %#x and at least %v", got, took, fn, pause)
		}
		seen = append(seen, append(args, result))
	})
	defer Observe(nil)

	if got := Status(fn, 1, 0x1_ffffffff); got != -1 {
		t.Errorf("Status = %d, want -1", got)
	}
	if got := Call(fn, 2, 1<<40); got != 1<<40 {
		t.Errorf("Call = %#x, want 1<<40", got)
	}
	if status, failed := Run([]Frame{frame(fn, 3, 0), {}, frame(fn, 4, 9), frame(fn, 5, 0)}); status != 9 || failed != 2 {
		t.Errorf("Run = %d, %d, want 9, 2", status, failed)
	}
	Observe(nil)
	Status(fn, 6, 0)

	want := [][]uintptr{{1, 0x1_ffffffff, ^uintptr(0)}, {2, 1 << 40, 1 << 40}, {3, 0, 0}, {4, 9, 9}}
	if !reflect.DeepEqual(seen, want) {
		t.Errorf("saw %x, want %x", seen, want)
	}
	if hooked.Load() != nil {
		t.Error("calls still take the slow path")
	}
}

func TestSerialize(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	var inside, calls atomic.Int32
	fn := cFunc(0, func([]uintptr) uintptr {
		if inside.Add(1) > 1 {
			t.Error("two calls overlap")
		}
		runtime.Gosched()
		inside.Add(-1)
		calls.Add(1)
		return 0
	})
	Serialize()
	Observe(nil) // must leave the lock in place
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 50 {
				Status(fn)
				Call(fn)
				Run([]Frame{{Fn: fn}})
			}
		})
	}
	wg.Wait()
	if got := calls.Load(); got != 600 {
		t.Errorf("%d calls, want 600", got)
	}
}

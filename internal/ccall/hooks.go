package ccall

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// hooks is what surrounds every call. A published value is never changed.
type hooks struct {
	observe func(fn uintptr, args []uintptr, result uintptr, took time.Duration)
	serial  bool
}

var (
	hooked   atomic.Pointer[hooks] // nil while there is nothing to do
	hooksMu  sync.Mutex            // orders changes to hooked
	serialMu sync.Mutex            // held around each call after Serialize
)

// Observe has f called after every call, and after each frame of a list, on the
// calling goroutine. It replaces the previous observer; nil removes it.
//
// The observer may keep args. A 32-bit result is sign-extended to a word.
func Observe(f func(fn uintptr, args []uintptr, result uintptr, took time.Duration)) {
	changeHooks(func(h *hooks) { h.observe = f })
}

// Serialize makes every later call in the process hold one lock, for drivers
// that are not thread-safe. It cannot be undone.
//
// The lock is not reentrant: a callback that runs inside a call must not make a
// call, nor wait for a goroutine that does.
func Serialize() {
	changeHooks(func(h *hooks) { h.serial = true })
}

func changeHooks(change func(*hooks)) {
	hooksMu.Lock()
	defer hooksMu.Unlock()
	h := new(hooks)
	if old := hooked.Load(); old != nil {
		*h = *old
	}
	change(h)
	if h.observe == nil && !h.serial {
		h = nil
	}
	hooked.Store(h)
}

// call makes one call under the hooks. narrow says that the result has 32 bits.
func (h *hooks) call(fn uintptr, args []uintptr, narrow bool) uintptr {
	result, took := h.timed(fn, args)
	if narrow {
		result = uintptr(int32(result))
	}
	if h.observe != nil {
		// Handing over args itself would put every caller's on the heap.
		h.observe(fn, slices.Clone(args), result, took)
	}
	return result
}

func (h *hooks) timed(fn uintptr, args []uintptr) (uintptr, time.Duration) {
	if h.serial {
		serialMu.Lock()
		defer serialMu.Unlock()
	}
	start := time.Now()
	result := callWord(fn, args)
	return result, time.Since(start)
}

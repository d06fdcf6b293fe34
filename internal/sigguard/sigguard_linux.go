//go:build amd64 || arm64 || loong64 || riscv64

package sigguard

import (
	"os/signal"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An action is the kernel's struct sigaction.
type action struct {
	handler uintptr
	flags   uint64
	rest    [2]uint64 // the restorer and the mask, in an order that varies by CPU
}

const (
	handlerIgnore = 1          // SIG_IGN
	flagOnStack   = 0x08000000 // SA_ONSTACK
	lastSignal    = 64
)

// Overlapping guards share one record, made when the first of them begins. A
// later guard's own reading could hold a driver's handlers.
var state struct {
	sync.Mutex
	guards  int
	runtime action // how the Go runtime handles a signal
	wanted  [lastSignal + 1]action
	ignored [lastSignal + 1]bool // what os/signal said when wanted was recorded
}

// signals yields every signal that a program can handle. The C library keeps 32
// to 34 for its threads, and installs their handlers when it first needs them.
func signals(yield func(unix.Signal) bool) {
	for sig := unix.Signal(1); sig <= lastSignal; sig++ {
		if sig == unix.SIGKILL || sig == unix.SIGSTOP || 32 <= sig && sig <= 34 {
			continue
		}
		if !yield(sig) {
			return
		}
	}
}

func enter() {
	state.Lock()
	defer state.Unlock()
	state.guards++
	if state.guards > 1 {
		return
	}
	for sig := range signals {
		state.ignored[sig] = signal.Ignored(sig)
		state.wanted[sig] = sigaction(sig, nil)
	}
	if state.runtime.handler <= handlerIgnore {
		state.runtime = state.wanted[unix.SIGURG] // for preemption; no driver wants it
	}
}

func leave() {
	state.Lock()
	defer state.Unlock()
	state.guards--
	for sig := range signals {
		// A change can land between the reading and the writing. The writing
		// returns it, and it is then judged like any other.
		seen := sigaction(sig, nil)
		for installed := seen; ; {
			want := judge(sig, seen)
			if want == installed {
				break
			}
			if seen = sigaction(sig, &want); seen == installed {
				break
			}
			installed = want
		}
	}
}

// judge returns the action that sig should have, given that it was found to have now.
func judge(sig unix.Signal, now action) action {
	wanted := &state.wanted[sig]
	ignored := signal.Ignored(sig)
	changed := ignored != state.ignored[sig]
	state.ignored[sig] = ignored
	switch {
	case now.handler == state.runtime.handler:
		// Either signal.Notify installed it, or a driver put it back, perhaps
		// without its flags.
		if wanted.handler != now.handler {
			*wanted = state.runtime
		}
	case now.handler == handlerIgnore && (ignored || sig == unix.SIGHUP || sig == unix.SIGINT):
		// signal.Ignore, or signal.Stop in a process started under nohup.
		*wanted = now
	case sig == unix.SIGFPE && now.handler > handlerIgnore:
		now.flags |= flagOnStack
		*wanted = now
	case changed && ignored:
		// The driver wrote over a change that os/signal made during the guard.
		*wanted = action{handler: handlerIgnore}
	case changed:
		*wanted = state.runtime
	}
	return *wanted
}

// sigaction installs set unless it is nil, and returns the action before that.
// The call cannot fail for the signals that [signals] yields.
func sigaction(sig unix.Signal, set *action) (old action) {
	const maskBytes = 8
	unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(&old)), maskBytes, 0, 0)
	return old
}

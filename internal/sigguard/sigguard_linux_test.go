//go:build !android && (amd64 || arm64)

package sigguard

import (
	"os"
	"os/signal"
	"sync"
	"testing"
	"time"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/opencl/opencl/internal/testenv"
)

// driver loads testdata/driver.c, and returns a func that calls its functions.
func driver(t *testing.T) func(name string, sig unix.Signal) {
	library, err := purego.Dlopen(testenv.BuildLibrary(t, "testdata/driver.c"), purego.RTLD_NOW)
	if err != nil {
		t.Fatal(err)
	}
	return func(name string, sig unix.Signal) {
		fn, err := purego.Dlsym(library, name)
		if err != nil {
			t.Error(err)
			return
		}
		purego.SyscallN(fn, uintptr(sig))
	}
}

func notify(sig unix.Signal) chan os.Signal {
	c := make(chan os.Signal, 1)
	signal.Notify(c, sig)
	return c
}

func wantDelivery(t *testing.T, c chan os.Signal, sig unix.Signal) {
	t.Helper()
	if err := unix.Kill(os.Getpid(), sig); err != nil {
		t.Fatal(err)
	}
	select {
	case <-c:
	case <-time.After(20 * time.Second):
		t.Errorf("%v was not delivered", sig)
	}
}

var nowhere *int

func wantRecovery(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a nil dereference did not panic")
		}
	}()
	*nowhere = 1
}

func TestLeaveUndoesEveryKindOfChange(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	do := driver(t)
	c := notify(unix.SIGUSR1)
	for _, change := range []string{"seize", "borrow", "ignore", "reset"} {
		for _, sig := range []unix.Signal{unix.SIGSEGV, unix.SIGUSR1, unix.SIGQUIT, unix.SIGPIPE} {
			before := sigaction(sig, nil)
			guard := Enter()
			do(change, sig)
			if sigaction(sig, nil) == before {
				t.Fatalf("%s left %v alone", change, sig)
			}
			guard.Leave()
			if after := sigaction(sig, nil); after != before {
				t.Fatalf("after %s, %v has %x, want %x", change, sig, after, before)
			}
		}
	}
	wantRecovery(t)
	wantDelivery(t, c, unix.SIGUSR1)
}

func TestDriverKeepsSIGFPE(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	guard := Enter()
	driver(t)("seize", unix.SIGFPE)
	want := sigaction(unix.SIGFPE, nil)
	want.flags |= flagOnStack
	guard.Leave()
	Enter().Leave()
	if got := sigaction(unix.SIGFPE, nil); got != want {
		t.Errorf("SIGFPE has %x, want %x", got, want)
	}
}

func TestOverlappingGuards(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	do := driver(t)
	first := Enter()
	do("seize", unix.SIGSEGV)
	second := Enter() // begins under the driver's handler
	first.Leave()
	wantRecovery(t)
	do("seize", unix.SIGSEGV)
	second.Leave()
	wantRecovery(t)

	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for range 50 {
				guard := Enter()
				do("seize", unix.SIGUSR1)
				guard.Leave()
			}
		})
	}
	c := notify(unix.SIGUSR1)
	wg.Wait()
	wantDelivery(t, c, unix.SIGUSR1)
}

func TestChangesThroughOSSignalStay(t *testing.T) {
	if !testenv.InChild(t) {
		return
	}
	do := driver(t)
	signal.Ignore(unix.SIGUSR1, unix.SIGUSR2)

	guard := Enter()
	cont := notify(unix.SIGCONT) // the runtime handles this one only on request
	usr1, usr2 := notify(unix.SIGUSR1), notify(unix.SIGUSR2)
	signal.Ignore(unix.SIGTERM, unix.SIGQUIT)
	do("seize", unix.SIGUSR2)
	do("seize", unix.SIGQUIT)
	guard.Leave()

	wantDelivery(t, cont, unix.SIGCONT)
	wantDelivery(t, usr1, unix.SIGUSR1)
	wantDelivery(t, usr2, unix.SIGUSR2)
	for _, sig := range []unix.Signal{unix.SIGTERM, unix.SIGQUIT} {
		if got := sigaction(sig, nil); got.handler != handlerIgnore {
			t.Errorf("%v has %x, want it ignored", sig, got)
		}
	}
}

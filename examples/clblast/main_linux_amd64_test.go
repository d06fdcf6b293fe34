package main

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

func TestProduct(t *testing.T) {
	if testing.Short() {
		t.Skip("CLBlast takes long to compile its kernels")
	}
	if _, err := clx.DefaultDevice(); err != nil {
		testenv.NoDevice(t, err)
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	defer signal.Stop(signals)
	if err := run(9, 5, 7); err != nil {
		t.Fatal(err)
	}

	// CLBlast has run the driver's compiler, which can replace signal handlers.
	if err := syscall.Kill(os.Getpid(), syscall.SIGUSR1); err != nil {
		t.Fatal(err)
	}
	select {
	case <-signals:
	case <-time.After(20 * time.Second):
		t.Error("Go's handler of SIGUSR1 is gone")
	}
}

//go:build (linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios) || (windows && (amd64 || arm64))

package callbacks

import (
	"testing"
	"time"
)

// readyInInit gives the probe's thread ample time, in which it must not get through.
var readyInInit = func() bool {
	Ready()
	time.Sleep(30 * time.Millisecond)
	return Ready()
}()

func TestReady(t *testing.T) {
	if readyInInit {
		t.Error("ready during package initialisation")
	}
	eventually(t, "Ready", Ready)
}

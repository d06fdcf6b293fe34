package abi

import (
	"runtime"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestDroppedArenaIsUnmapped(t *testing.T) {
	// So large that later mappings do not cover all of its addresses.
	chunk := Make[byte](AcquireArena(), 16<<20)
	for range 1000 {
		if unix.Msync(chunk, unix.MS_ASYNC) == unix.ENOMEM {
			return
		}
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
	t.Error("the memory is still mapped")
}

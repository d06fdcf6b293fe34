//go:build unix

package abi

import (
	"fmt"

	"golang.org/x/sys/unix"
)

func arenaMap(size int) []byte {
	chunk, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		panic(fmt.Errorf("abi: map %d bytes for an arena: %w", size, err))
	}
	return chunk
}

func arenaUnmap(chunk []byte) {
	_ = unix.Munmap(chunk) // fails only for memory that Mmap did not return
}

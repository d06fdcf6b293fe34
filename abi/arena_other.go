//go:build !unix && !windows

package abi

import "unsafe"

// arenaMap takes from the Go heap, on systems that cannot map memory.
func arenaMap(size int) []byte {
	chunk := make([]byte, size+arenaMaxAlign)
	skip := -uintptr(unsafe.Pointer(&chunk[0])) % arenaMaxAlign
	return chunk[skip:][:size]
}

func arenaUnmap([]byte) {}

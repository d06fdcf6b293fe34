package abi

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

func arenaMap(size int) []byte {
	addr, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		panic(fmt.Errorf("abi: map %d bytes for an arena: %w", size, err))
	}
	// The address is of system memory, so reading it as a pointer is sound.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size)
}

func arenaUnmap(chunk []byte) {
	// This fails only for memory that VirtualAlloc did not return.
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&chunk[0])), 0, windows.MEM_RELEASE)
}

//go:build amd64 || arm64

package dl

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Process returns a Library of the symbols that are already in the process, if
// the system has such a thing.
func Process() (Library, bool) { return Library{}, false }

func open(name string) (uintptr, error) {
	var flags uintptr = windows.LOAD_LIBRARY_SEARCH_SYSTEM32
	if filepath.Base(name) != name {
		var err error
		if name, err = filepath.Abs(name); err != nil {
			return 0, err
		}
		flags |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(name, 0, flags)
	return uintptr(handle), err
}

func symbol(handle uintptr, name string) uintptr {
	addr, _ := windows.GetProcAddress(windows.Handle(handle), name) // 0 says all that the error does
	return addr
}

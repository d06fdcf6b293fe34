//go:build !((linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios) || (windows && (amd64 || arm64)))

package dl

import "errors"

// Process returns a Library of the symbols that are already in the process, if
// the system has such a thing.
func Process() (Library, bool) { return Library{}, false }

func open(string) (uintptr, error) { return 0, errors.ErrUnsupported }

func symbol(uintptr, string) uintptr { return 0 }

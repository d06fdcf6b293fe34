// Package dl opens shared libraries and finds their symbols, without cgo.
// A library stays open for the life of the process.
package dl

// A Library is an open shared library.
type Library struct{ handle uintptr }

// Open loads a library. A name with no folder is looked for where the system's
// dynamic linker looks, or on Windows in System32 alone. The error is the system's
// reason, or errors.ErrUnsupported on a target that cannot call C.
func Open(name string) (Library, error) {
	handle, err := open(name)
	return Library{handle}, err
}

// Symbol returns the address of the symbol, or 0 if l has none of that name.
func (l Library) Symbol(name string) uintptr { return symbol(l.handle, name) }

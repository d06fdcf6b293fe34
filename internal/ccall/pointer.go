package ccall

import "unsafe"

// escape is never written. The compiler cannot tell, so a pointer that might be
// stored in it has its pointee allocated on the heap.
var escape struct {
	enabled bool
	sink    unsafe.Pointer
}

// Ptr returns p as an argument word, and makes the compiler put *p on the heap,
// where it does not move. It does not keep *p alive: follow the call with
// runtime.KeepAlive(p).
func Ptr[T any](p *T) uintptr {
	return Addr(unsafe.Pointer(p))
}

// Addr is [Ptr] for an untyped pointer.
func Addr(p unsafe.Pointer) uintptr {
	if escape.enabled {
		escape.sink = p
	}
	return uintptr(p)
}

// Pointer turns an address that came from C into a pointer. The address must be
// of memory that Go does not manage, or of Go memory that is pinned.
func Pointer(addr uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&addr))
}

package clx

import "unsafe"

// iface is how the runtime lays out a value of type any.
type iface struct{ typ, data unsafe.Pointer }

// typeOf returns a word that is the same for two values only if they have the same type. It is 0 for nil.
func typeOf(v any) uintptr { return uintptr((*iface)(unsafe.Pointer(&v)).typ) }

// dataOf returns v itself if it is a pointer, and otherwise where its value lies. Unlike a method call or
// reflect.ValueOf(v).Interface, it does not move the value to the heap.
func dataOf(v any) unsafe.Pointer { return (*iface)(unsafe.Pointer(&v)).data }

// bytesOf returns the memory of s. T must hold no pointers.
func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]())
}

// sliceOf is the inverse of bytesOf. b must be aligned for T.
func sliceOf[T any](b []byte) []T {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(addressOf(b)), len(b)/sizeOf[T]())
}

func addressOf(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

func sizeOf[T any]() int {
	var v *T
	return int(unsafe.Sizeof(*v))
}

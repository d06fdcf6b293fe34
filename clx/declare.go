package clx

import (
	"reflect"

	"github.com/opencl/opencl/clx/internal/layout"
)

// Declare returns the OpenCL C declaration of the named struct T, to put before a program's source so that the
// two cannot drift. Kernels call the type "struct T". The structs that T holds or has a [Pointer] to are declared
// too, and declarations that share some can be joined. A T that no [Buffer] takes is an error.
//
// Names stay as they are in Go, but a word that OpenCL C reserves gains an underscore (local_), a letter outside
// ASCII becomes its code (é is u00E9), and Pair[float32] is Pair_float32.
func Declare[T any]() (string, error) {
	text, err := layout.Declare(reflect.TypeFor[T](), pointee)
	if err != nil {
		return "", wrap("declare", invalid("%v", err))
	}
	return text, nil
}

// pointee returns T for a Pointer[T], and nil for any other type.
func pointee(t reflect.Type) reflect.Type {
	if t.Kind() != reflect.Uint64 {
		return nil
	}
	return argTypeOf(t).elem
}

package clx

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/quirks"
	"github.com/opencl/opencl/internal/ccall"
)

// A getInfo is one of the clGet*Info functions, with its object filled in.
type getInfo[K ~uint32] func(key K, size abi.Size, value unsafe.Pointer, got *abi.Size) error

func getter[H ~uintptr, K ~uint32](f func(H, K, abi.Size, unsafe.Pointer, *abi.Size) error, h H) getInfo[K] {
	return func(key K, size abi.Size, value unsafe.Pointer, got *abi.Size) error {
		return f(h, key, size, value, got)
	}
}

// getterAt is getter for the functions that also take a device or an index.
func getterAt[H ~uintptr, A any, K ~uint32](f func(H, A, K, abi.Size, unsafe.Pointer, *abi.Size) error, h H, at A) getInfo[K] {
	return func(key K, size abi.Size, value unsafe.Pointer, got *abi.Size) error {
		return f(h, at, key, size, value, got)
	}
}

const maxQuerySize = 1 << 30

// query is the one routine behind every clGet*Info call. T decides how the result is read.
func query[T any, K ~uint32](get getInfo[K], key K) (v T, err error) {
	switch key {
	case abi.CL_PROGRAM_KERNEL_NAMES: // NVIDIA's driver crashes on listing none
		if n, err := queryDirect[int](get, abi.CL_PROGRAM_NUM_KERNELS); err != nil || n == 0 {
			return v, err
		}
	case abi.CL_PROGRAM_BINARIES, abi.CL_DEVICE_SPIRV_EXTENSIONS, abi.CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
		return queryIndirect[T](get, key)
	}
	if !canGive[T](key) {
		return v, cannotGive[T](key)
	}
	return queryDirect[T](get, key)
}

// canGive reports whether the key's value can be read as a T. The driver would crash on a number that is taken
// for a platform or a device.
func canGive[T any, K ~uint32](key K) bool {
	switch any((*T)(nil)).(type) {
	case **Platform:
		return key == abi.CL_DEVICE_PLATFORM
	case **Device, *[]*Device:
		return key == abi.CL_DEVICE_PARENT_DEVICE || key == abi.CL_QUEUE_DEVICE || key == abi.CL_CONTEXT_DEVICES || key == abi.CL_PROGRAM_DEVICES
	}
	return true
}

func cannotGive[T any, K ~uint32](key K) error {
	return invalid("query %#x cannot give a %v", uint32(key), reflect.TypeFor[T]())
}

func queryDirect[T any, K ~uint32](get getInfo[K], key K) (v T, err error) {
	a := abi.AcquireArena()
	defer a.Release()
	t := reflect.TypeFor[T]()
	kind, size := t.Kind(), unsafe.Sizeof(v)
	words := abi.New[[2]abi.Size](a) // room for the size, and for a value of up to a word
	got, p := &words[0], unsafe.Pointer(&words[1])
	switch kind {
	case reflect.Bool:
		size = unsafe.Sizeof(abi.Bool(0))
	case reflect.String, reflect.Slice:
		if err := get(key, 0, nil, got); err != nil {
			return v, queryError(key, err)
		}
		if size = *got; size == 0 {
			return v, nil
		}
	}
	if size == 0 || size > maxQuerySize {
		return v, invalid("query %#x: a result of %d bytes is past the limit", uint32(key), size)
	}
	if size > unsafe.Sizeof(words[1]) {
		p = unsafe.Pointer(unsafe.SliceData(abi.Make[uint64](a, int(size+7)/8)))
	}
	if err := get(key, size, p, got); err != nil {
		// CL_INVALID_VALUE stands both for an unknown key and for too little room.
		if !errors.Is(err, abi.CL_INVALID_VALUE) || get(key, 0, nil, got) != nil || *got <= size {
			return v, queryError(key, err)
		}
	}
	if *got == 0 && kind != reflect.String && kind != reflect.Slice {
		return v, unsupported("the driver has no value for query %#x", uint32(key))
	}
	if *got == 4 && size == 8 && quirks.Narrow(uint32(key)) {
		*got = size // the rest of p is zero
	}
	if *got == size && isNumber(kind) {
		return *(*T)(p), nil
	}
	if *got <= size {
		if ok, err := decode(unsafe.Slice((*byte)(p), *got), &v); ok || err != nil {
			return v, err
		}
	}
	return v, invalid("query %#x: the driver's %d bytes are not a %v", uint32(key), *got, t)
}

// queryIndirect reads the keys whose value is an array of pointers.
func queryIndirect[T any, K ~uint32](get getInfo[K], key K) (v T, err error) {
	if binaries, ok := any(&v).(*[][]byte); ok && key == abi.CL_PROGRAM_BINARIES {
		*binaries, err = queryBinaries(get)
		return v, err
	}
	names, ok := any(&v).(*[]string)
	if !ok || key == abi.CL_PROGRAM_BINARIES {
		return v, cannotGive[T](key)
	}
	pointers, err := queryDirect[[]uintptr](get, key)
	for _, p := range pointers {
		*names = append(*names, abi.GoString((*byte)(ccall.Pointer(p))))
	}
	return v, err
}

// queryBinaries reads CL_PROGRAM_BINARIES, which fills buffers that the caller gives it.
func queryBinaries[K ~uint32](get getInfo[K]) ([][]byte, error) {
	sizes, err := query[[]int](get, abi.CL_PROGRAM_BINARY_SIZES)
	if err != nil || len(sizes) == 0 { // PoCL writes through a null pointer
		return nil, err
	}
	devices, err := query[uint32](get, abi.CL_PROGRAM_NUM_DEVICES)
	if err != nil {
		return nil, err
	}
	a := abi.AcquireArena()
	defer a.Release()
	pointers := abi.Make[*byte](a, max(len(sizes), int(devices)))
	for i, n := range sizes {
		if n > 0 {
			pointers[i] = &abi.Make[byte](a, n)[0]
		}
	}
	if err := get(abi.CL_PROGRAM_BINARIES, abi.Size(len(pointers)*sizeOf[uintptr]()), unsafe.Pointer(unsafe.SliceData(pointers)), nil); err != nil {
		return nil, err
	}
	binaries := make([][]byte, len(sizes))
	for i, n := range sizes {
		binaries[i] = bytes.Clone(unsafe.Slice(pointers[i], n))
	}
	return binaries, nil
}

func queryError[K ~uint32](key K, err error) error {
	if errors.Is(err, abi.CL_INVALID_VALUE) {
		return fmt.Errorf("%w: %w", unsupported("the driver does not know query %#x", uint32(key)), err)
	}
	return err
}

// A reader makes several queries of one object, and keeps the first error.
type reader[K ~uint32] struct {
	get getInfo[K]
	err error
}

func read[T any, K ~uint32](r *reader[K], key K, into *T) {
	if r.err == nil {
		*into, r.err = query[T](r.get, key)
	}
}

// readOptional is read for a key that the driver need not know.
func readOptional[T any, K ~uint32](r *reader[K], key K, into *T) {
	if r.err == nil {
		if read(r, key, into); errors.Is(r.err, errors.ErrUnsupported) {
			r.err = nil
		}
	}
}

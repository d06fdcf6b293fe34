package clx

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// querySubGroups is query for clGetKernelSubGroupInfo, which alone takes an input.
func querySubGroups[T any](h abi.Kernel, d *Device, key abi.KernelSubGroupInfo, input []int) (v T, err error) {
	if err := d.needSubGroups(); err != nil {
		return v, err
	}
	if err := checkSubGroupInput(key, input, d); err != nil {
		return v, err
	}
	a := abi.AcquireArena()
	defer a.Release()
	var in []byte
	if len(input) > 0 {
		in = bytesOf(append(abi.Make[int](a, len(input))[:0], input...))
	}
	return query[T](func(key abi.KernelSubGroupInfo, size abi.Size, value unsafe.Pointer, got *abi.Size) error {
		if key == abi.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT && value == nil {
			*got = unsafe.Sizeof([3]abi.Size{}) // the room given decides the number of dimensions
			return nil
		}
		return loader.GetKernelSubGroupInfo(h, d.id(), key, abi.Size(len(in)), addressOf(in), size, value, got)
	}, key)
}

func (d *Device) needSubGroups() error {
	if err := d.need(v2_1, "sub-group queries"); err != nil {
		return err
	}
	most, err := deviceValue[uint32](d, abi.CL_DEVICE_MAX_NUM_SUB_GROUPS)
	if err == nil && most == 0 {
		return unsupported("%s has no sub-groups", d)
	}
	return err
}

func checkSubGroupInput(key abi.KernelSubGroupInfo, input []int, d *Device) error {
	var want string
	switch n := len(input); key {
	case abi.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, abi.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		if n < 1 || n > 3 || slices.Min(input) < 1 || slices.Max(input) > d.maxGroup {
			want = fmt.Sprintf("a local size of one to three numbers from 1 to %d", d.maxGroup)
		}
	case abi.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		if n != 1 || input[0] < 1 {
			want = "one positive number of sub-groups"
		}
	case abi.CL_KERNEL_MAX_NUM_SUB_GROUPS, abi.CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
		if n != 0 {
			want = "none"
		}
	}
	if want != "" {
		return invalid("got the input %v, want %s", slices.Clone(input), want) // the copy keeps input on the stack
	}
	return nil
}

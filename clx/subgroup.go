package clx

import (
	"slices"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// subGroupGetter checks the input of a sub-group query, and that the device can answer one.
func subGroupGetter(h abi.Kernel, d *Device, key abi.KernelSubGroupInfo, input []int) (getInfo[abi.KernelSubGroupInfo], error) {
	if err := d.need(v2_1, "sub-group queries"); err != nil {
		return nil, err
	}
	most, err := query[uint32](getter(loader.GetDeviceInfo, d.id()), abi.CL_DEVICE_MAX_NUM_SUB_GROUPS)
	if err != nil {
		return nil, err
	}
	if most == 0 {
		return nil, unsupported("%s has no sub-groups", d)
	}
	least, limit := 0, 3
	switch key {
	case abi.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, abi.CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		least = 1
	case abi.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		least, limit = 1, 1
	}
	if len(input) < least || len(input) > limit || slices.ContainsFunc(input, func(n int) bool { return n < 1 || n > d.maxGroup }) {
		return nil, invalid("the input %v must be %d to %d numbers from 1 to %d", input, least, limit, d.maxGroup)
	}
	in := bytesOf(slices.Clone(input))
	return func(key abi.KernelSubGroupInfo, size abi.Size, value unsafe.Pointer, got *abi.Size) error {
		if key == abi.CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT && value == nil {
			*got = unsafe.Sizeof([3]abi.Size{}) // the room given decides the number of dimensions
			return nil
		}
		return loader.GetKernelSubGroupInfo(h, d.id(), key, abi.Size(len(in)), addressOf(in), size, value, got)
	}, nil
}

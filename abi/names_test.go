package abi

import (
	"errors"
	"fmt"
	"math"
	"testing"
)

func TestPrinting(t *testing.T) {
	for _, c := range []struct {
		value any
		want  string
	}{
		{DeviceType(CL_DEVICE_TYPE_GPU), "CL_DEVICE_TYPE_GPU"},
		{DeviceType(CL_DEVICE_TYPE_ALL), "CL_DEVICE_TYPE_ALL"},
		{DeviceType(CL_DEVICE_TYPE_CUSTOM | CL_DEVICE_TYPE_CPU | 1<<9), "CL_DEVICE_TYPE_CPU|CL_DEVICE_TYPE_CUSTOM|0x200"},
		{MemFlags(0), "0"},
		{MemFlags(1 << 63), "0x8000000000000000"},
		{KernelArgTypeQualifier(0), "CL_KERNEL_ARG_TYPE_NONE"},
		{ChannelOrder(CL_sRGBA), "CL_sRGBA"},
		{ChannelOrder(CL_FLOAT), "0x10de"},
		{DeviceInfo(CL_DEVICE_WARP_SIZE_NV), "CL_DEVICE_WARP_SIZE_NV"},
		{DeviceInfo(CL_DEVICE_UUID_KHR), "CL_DEVICE_UUID"},
		{DeviceInfo(CL_MEM_SIZE), "0x1102"},
		{CommandType(CL_COMMAND_ACQUIRE_GL_OBJECTS), "CL_COMMAND_ACQUIRE_GL_OBJECTS"},
		{DevicePartitionProperty(0), "0x0"},
		{BuildStatus(CL_BUILD_ERROR), "CL_BUILD_ERROR"},
		{BuildStatus(-16), "-0x10"},
		{Bool(CL_BLOCKING), "CL_TRUE"},
		{ExecutionStatus(CL_COMPLETE), "CL_COMPLETE"},
		{ExecutionStatus(CL_QUEUED), "CL_QUEUED"},
		{ExecutionStatus(CL_OUT_OF_RESOURCES), "CL_OUT_OF_RESOURCES"},
		{CL_PLATFORM_NOT_FOUND_KHR, "CL_PLATFORM_NOT_FOUND_KHR"},
		{Status(-9999), "OpenCL status -9999"},
		{MakeVersion(3, 1, 14), "3.1.14"},
		{VersionKHR(MakeVersion(1, 2, 0)), "1.2.0"},
		{Half2{HalfFrom(1.5), HalfFrom(float32(math.Inf(-1)))}, "[1.5 -Inf]"},
	} {
		if got := fmt.Sprint(c.value); got != c.want {
			t.Errorf("%T prints as %q, want %q", c.value, got, c.want)
		}
	}
}

func TestStatusIsAnError(t *testing.T) {
	if err := CL_SUCCESS.Err(); err != nil {
		t.Errorf("success gives the error %v", err)
	}
	err := fmt.Errorf("wrapped: %w", Status(-5).Err())
	if !errors.Is(err, CL_OUT_OF_RESOURCES) || errors.Is(err, CL_OUT_OF_HOST_MEMORY) {
		t.Errorf("%v does not match its own status alone", err)
	}
}

func TestVersion(t *testing.T) {
	if v := MakeVersion(1023, 1022, 4095); v.Major() != 1023 || v.Minor() != 1022 || v.Patch() != 4095 {
		t.Errorf("the largest fields come back as %v", v)
	}
	if got := MakeVersion(3, 1, 2); got != 0xc01002 {
		t.Errorf("3.1.2 packs as %#x", uint32(got))
	}
	if got := MakeVersion(1, 1024+2, 4096+3); got != MakeVersion(1, 2, 3) {
		t.Errorf("fields spill into their neighbours: %v", got)
	}
	if MakeVersion(1, 10, 4095) >= MakeVersion(2, 0, 0) || MakeVersion(1, 2, 0) >= MakeVersion(1, 10, 0) {
		t.Error("versions compare out of order")
	}
}

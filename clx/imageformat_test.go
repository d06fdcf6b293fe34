package clx_test

import (
	"slices"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/info"
)

func TestReadWriteImageFormats(t *testing.T) {
	c := newContext(t)
	formats := supported(c.ReadWriteImageFormats(abi.CL_MEM_OBJECT_IMAGE2D))(t)
	params := must(info.DeviceMaxReadWriteImageArgs.Get(c.Queue().Device()))(t)
	required := clx.ImageFormat{Order: abi.CL_RGBA, Type: abi.CL_FLOAT}
	if slices.Contains(formats, required) != (params > 0) {
		t.Errorf("a device that takes %d read_write images lists %v", params, formats)
	}
}

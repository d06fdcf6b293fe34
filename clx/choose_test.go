package clx

import (
	"slices"
	"testing"

	"github.com/opencl/opencl/abi"
)

func TestChoiceAmongSeveralDevices(t *testing.T) {
	pocl, intel, nvidia := &Platform{name: "Portable"}, &Platform{name: "Intel"}, &Platform{name: "NVIDIA CUDA"}
	all := []*Device{
		{name: "Xeon", platform: pocl, typ: abi.CL_DEVICE_TYPE_CPU, computeUnits: 512, clockMHz: 3000, sharesMemory: true},
		{name: "Iris", platform: intel, typ: abi.CL_DEVICE_TYPE_GPU, computeUnits: 96, clockMHz: 1400, sharesMemory: true},
		{name: "GTX 1650", platform: nvidia, typ: abi.CL_DEVICE_TYPE_GPU, computeUnits: 14, clockMHz: 1600},
		{name: "RTX 4090", platform: nvidia, typ: abi.CL_DEVICE_TYPE_GPU, computeUnits: 40, clockMHz: 2500},
		{name: "FPGA", platform: intel, typ: abi.CL_DEVICE_TYPE_ACCELERATOR, computeUnits: 1},
	}
	for choice, want := range map[string]string{
		"": "RTX 4090", "gpu": "RTX 4090", "CPU": "Xeon", "accelerator": "FPGA", "1": "Iris", "1650": "GTX 1650",
		"cuda": "RTX 4090", "intel": "Iris", "5": "", "9": "",
	} {
		var got string
		if found := matching(all, choice); len(found) > 0 {
			got = slices.MaxFunc(found, compareStrength).name
		}
		if got != want {
			t.Errorf("%q chose %q, want %q", choice, got, want)
		}
	}
}

package doctor

import (
	"os"
	"strings"
)

func installRemedy() string {
	remedy := "install your GPU's OpenCL driver or, for the CPU, PoCL (Debian and Ubuntu: pocl-opencl-icd) or Intel's CPU runtime"
	for _, name := range []string{"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"} {
		if os.Getenv(name) != "" {
			return "unset " + name + ", which hides the system's drivers, or " + remedy
		}
	}
	return remedy
}

func replaceDriver(e entry) string { return "update or reinstall the driver, or remove " + e.origin }

// loadRemedy tells apart the reasons that the dynamic linker gives.
func loadRemedy(e entry, r result) string {
	switch {
	case r.died:
		return replaceDriver(e)
	case !strings.Contains(r.Failure, "cannot open shared object"):
		return "make " + e.origin + " name an OpenCL driver built for this machine, or remove it"
	case strings.HasPrefix(r.Failure, e.library+":"):
		return "reinstall the driver or add its folder to LD_LIBRARY_PATH; if it was uninstalled, remove " + e.origin
	}
	return "install the library that the driver needs, or add its folder to LD_LIBRARY_PATH"
}

// emptyRemedy is for a driver that loads and finds no device. name is that of its platform or its library.
func emptyRemedy(name string) string {
	has := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
	switch {
	case has("rusticl"):
		return "set RUSTICL_ENABLE to your GPU's Mesa driver, such as radeonsi or iris, or to llvmpipe for the CPU"
	case has("portable computing language"), has("pocl"):
		return "unset POCL_DEVICES, or set it to a kind of device that this PoCL was built with"
	case has("nvidia"):
		return "check that nvidia-smi lists the GPU and that CUDA_VISIBLE_DEVICES does not hide it; give a container the GPU with --gpus all"
	}
	return "check that the driver supports your hardware and that you may use its device files (on Linux /dev/dri and /dev/kfd, through the group render)"
}

func deviceRemedy(r result) string {
	const avoid = "update or reinstall the driver; until then, choose another device with CLX_DEVICE"
	if r.hung {
		return "if the device is only slow or busy, raise -timeout; otherwise " + avoid
	}
	return avoid
}

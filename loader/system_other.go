//go:build !darwin && !windows

package loader

var systemLibraries = []string{"libOpenCL.so.1", "libOpenCL.so"}

const systemRemedy = "install the ICD loader and a driver (on Debian and Ubuntu: apt install ocl-icd-libopencl1, " +
	"and your GPU's driver or pocl-opencl-icd for the CPU), or set CLX_LIBRARY to the library's path"

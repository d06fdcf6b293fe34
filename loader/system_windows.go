package loader

var systemLibraries = []string{"OpenCL.dll"}

const systemRemedy = "install your GPU's driver or Intel's CPU runtime for OpenCL, " +
	"which put OpenCL.dll in System32, or set CLX_LIBRARY to the library's path"

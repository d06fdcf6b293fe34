package loader

var systemLibraries = []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}

const systemRemedy = "install an ICD loader and a driver such as PoCL, and set CLX_LIBRARY to the loader's path"

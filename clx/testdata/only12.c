// A library that exports some functions of OpenCL 1.2 and nothing newer, and passes each call to the system's.
// No function of OpenCL takes anything but machine words.
#include <dlfcn.h>
#include <stdint.h>

typedef uintptr_t w;

#define FORWARD(name)                                                                   \
	w name(w a, w b, w c, w d, w e, w f, w g, w h, w i) {                           \
		w (*real)(w, w, w, w, w, w, w, w, w) = dlsym(system_library, #name);    \
		return real(a, b, c, d, e, f, g, h, i);                                 \
	}

static void *system_library;

__attribute__((constructor)) static void start(void) { system_library = dlopen("libOpenCL.so.1", RTLD_NOW); }

#define OBJECT(kind) FORWARD(clRetain##kind) FORWARD(clRelease##kind) FORWARD(clGet##kind##Info)

OBJECT(Device) OBJECT(Context) OBJECT(CommandQueue) OBJECT(MemObject) OBJECT(Program) OBJECT(Kernel) OBJECT(Event)
FORWARD(clGetPlatformIDs) FORWARD(clGetPlatformInfo) FORWARD(clGetDeviceIDs)
FORWARD(clCreateContext) FORWARD(clCreateCommandQueue) FORWARD(clCreateBuffer)
FORWARD(clCreateProgramWithSource) FORWARD(clBuildProgram) FORWARD(clGetProgramBuildInfo)
FORWARD(clCreateKernel) FORWARD(clGetKernelArgInfo) FORWARD(clGetKernelWorkGroupInfo) FORWARD(clSetKernelArg)
FORWARD(clEnqueueNDRangeKernel) FORWARD(clEnqueueReadBuffer) FORWARD(clEnqueueCopyBuffer) FORWARD(clEnqueueFillBuffer)
FORWARD(clEnqueueMarkerWithWaitList) FORWARD(clFlush) FORWARD(clFinish) FORWARD(clWaitForEvents) FORWARD(clSetEventCallback)

// An OpenCL 1.2 library with four platforms, each named by its handle:
//
//   1 lists cl_khr_terminate_context and cl_khr_gl_sharing itself
//   2 lists cl_khr_terminate_context on its device
//   3 lists nothing and has no device, yet gives out addresses
//   4 is OpenCL 1.1, and must not be asked for an address by platform
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int reply(const char *s, size_t size, void *value, size_t *size_ret) {
	if (value && size <= strlen(s)) return -30;
	if (value) strcpy(value, s);
	if (size_ret) *size_ret = strlen(s) + 1;
	return 0;
}

int clGetPlatformIDs(unsigned n, intptr_t *ids, unsigned *total) {
	for (unsigned i = 0; i < n && i < 4; i++) ids[i] = i + 1;
	if (total) *total = 4;
	return 0;
}

int clGetPlatformInfo(intptr_t platform, unsigned param, size_t size, void *value, size_t *size_ret) {
	const char *s = "fake";
	if (param == 0x901) s = platform == 4 ? "OpenCL 1.1 fake" : "OpenCL 1.2 fake";
	if (param == 0x904 && platform == 1) s = "cl_khr_terminate_context  cl_khr_gl_sharing ";
	if (param == 0x904 && platform == 4) s = "cl_khr_terminate_context";
	return reply(s, size, value, size_ret);
}

int clGetDeviceIDs(intptr_t platform, uint64_t type, unsigned n, intptr_t *ids, unsigned *total) {
	if (platform == 3) return -1;
	if (n) ids[0] = platform;
	if (total) *total = 1;
	return 0;
}

int clGetDeviceInfo(intptr_t device, unsigned param, size_t size, void *value, size_t *size_ret) {
	return reply(device == 2 ? "cl_khr_terminate_context" : "", size, value, size_ret);
}

// Each platform's clTerminateContextKHR has a status of its own.
static int terminate1(void *context) { return -7001; }
static int terminate2(void *context) { return -7002; }
static int terminate4(void *context) { return -7004; }
static intptr_t twice(intptr_t x) { return 2 * x; }

void *clGetExtensionFunctionAddressForPlatform(intptr_t platform, const char *name) {
	if (platform == 4) abort();
	if (!strcmp(name, "clTerminateContextKHR")) return platform == 1 ? terminate1 : terminate2;
	if (!strcmp(name, "clTwiceFAKE") && platform == 1) return twice;
	return NULL;
}

void *clGetExtensionFunctionAddress(const char *name) {
	return strcmp(name, "clTerminateContextKHR") ? NULL : terminate4;
}

// As in ICD loaders, an OpenGL function is exported and no platform gives its address.
int clGetGLObjectInfo(intptr_t mem, unsigned *type, unsigned *name) {
	*name = mem + 1;
	return 0;
}

// A link that fails and leaves a program.
intptr_t clLinkProgram(void *context, unsigned num_devices, void *devices, char *options,
                       unsigned num_programs, void *programs, void *notify, void *data, int *status) {
	*status = -17;
	return 0x77;
}

// The status has junk in the upper half of its register, as the C ABIs allow.
uint64_t clFinish(void *queue) { return 0xdeadbeef00000000; }

int clSetUserEventStatus(void *event, int status) { return status; }

//go:build linux && amd64

package loader

import (
	"errors"
	"testing"

	"github.com/opencl/opencl/abi"
)

func TestExtensionsBelongToTheirPlatform(t *testing.T) {
	if !onFake(t) {
		return
	}
	of := func(p abi.PlatformID) *Extensions { return must(ExtensionsOf(p))(t) }
	for range 2 {
		wantError(t, of(1).TerminateContextKHR(0), abi.Status(-7001))
		wantError(t, of(2).TerminateContextKHR(0), abi.Status(-7002))
		wantError(t, of(3).TerminateContextKHR(0), errors.ErrUnsupported, "clTerminateContextKHR", "cl_khr_terminate_context")
		wantError(t, of(4).TerminateContextKHR(0), abi.Status(-7004))
	}
	if first := of(1); first != of(1) {
		t.Error("one platform has two tables")
	}
	if !of(2).Has("cl_khr_terminate_context") || of(2).Has("cl_khr_terminate") || of(1).Has("") {
		t.Error("Has does not match whole names")
	}
	_, err := ExtensionsOf(5)
	wantError(t, err, abi.CL_INVALID_PLATFORM)

	var name abi.GLuint
	if err := of(1).GetGLObjectInfo(41, nil, &name); name != 42 || err != nil {
		t.Errorf("the library's export gives %d, %v", name, err)
	}
	wantError(t, of(2).GetGLObjectInfo(41, nil, &name), errors.ErrUnsupported, "cl_khr_gl_sharing")
	wantError(t, of(1).GetGLTextureInfo(0, 0, 0, nil, nil), errors.ErrUnsupported, "has no clGetGLTextureInfo")

	if got := must(of(1).Lookup("clTwiceFAKE"))(t).Call(21); got != 42 {
		t.Errorf("a function outside the registry gives %d", got)
	}
	_, err = of(2).Lookup("clTwiceFAKE")
	wantError(t, err, errors.ErrUnsupported, "clTwiceFAKE")
	_, err = of(3).Lookup("clTerminateContextKHR")
	wantError(t, err, errors.ErrUnsupported, "cl_khr_terminate_context")
}

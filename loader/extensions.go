package loader

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/opencl/opencl/abi"
)

// Extensions holds one platform's extension functions; get it from [ExtensionsOf].
// Give its methods only objects of that platform.
//
// A method fails with errors.ErrUnsupported, calling nothing, unless the platform or
// one of its devices lists the extension. Where a platform's devices differ, the
// caller must check the list of the device in use.
type Extensions struct {
	platform abi.PlatformID
	name     string
	old      bool     // the platform is older than clGetExtensionFunctionAddressForPlatform
	listed   []string // the extensions of the platform and of its devices
	table    [numCommands - numCore]atomic.Uintptr
}

var extensionsOf sync.Map // abi.PlatformID to *Extensions

// ExtensionsOf returns the extension functions of a platform, the same value on
// every call. A handle that clGetPlatformIDs does not list is CL_INVALID_PLATFORM.
func ExtensionsOf(platform abi.PlatformID) (*Extensions, error) {
	e, ok := extensionsOf.Load(platform)
	if !ok {
		fresh, err := newExtensions(platform)
		if err != nil {
			return nil, fmt.Errorf("list the extensions of platform %#x: %w", platform, err)
		}
		e, _ = extensionsOf.LoadOrStore(platform, fresh)
	}
	return e.(*Extensions), nil
}

func newExtensions(platform abi.PlatformID) (*Extensions, error) {
	platforms, err := list(GetPlatformIDs)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(platforms, platform) {
		return nil, abi.CL_INVALID_PLATFORM
	}
	name, err1 := text(GetPlatformInfo, platform, abi.CL_PLATFORM_NAME)
	version, err2 := text(GetPlatformInfo, platform, abi.CL_PLATFORM_VERSION)
	listed, err3 := text(GetPlatformInfo, platform, abi.CL_PLATFORM_EXTENSIONS)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	devices, err := list(func(n abi.Uint, ids *abi.DeviceID, total *abi.Uint) error {
		return GetDeviceIDs(platform, abi.CL_DEVICE_TYPE_ALL, n, ids, total)
	})
	if err != nil && !errors.Is(err, abi.CL_DEVICE_NOT_FOUND) {
		return nil, err
	}
	for _, d := range devices {
		more, err := text(GetDeviceInfo, d, abi.CL_DEVICE_EXTENSIONS)
		if err != nil {
			return nil, err
		}
		listed += " " + more
	}
	return &Extensions{
		platform: platform,
		name:     name,
		old:      strings.HasPrefix(version, "OpenCL 1.0") || strings.HasPrefix(version, "OpenCL 1.1"),
		listed:   strings.Fields(listed),
	}, nil
}

// list calls get twice: for the length of an array and then for its elements.
func list[T any, N abi.Uint | abi.Size](get func(n N, elems *T, total *N) error) ([]T, error) {
	var n N
	if err := get(0, nil, &n); err != nil || n == 0 {
		return nil, err
	}
	elems := make([]T, n)
	if err := get(n, &elems[0], nil); err != nil {
		return nil, err
	}
	return elems, nil
}

// text returns the string that a clGet*Info function gives.
func text[H, P any](get func(H, P, abi.Size, unsafe.Pointer, *abi.Size) error, object H, param P) (string, error) {
	b, err := list(func(n abi.Size, b *byte, total *abi.Size) error {
		return get(object, param, n, unsafe.Pointer(b), total)
	})
	s, _, _ := strings.Cut(string(b), "\x00")
	return s, err
}

// Has reports whether the platform or one of its devices lists the extension,
// such as "cl_khr_il_program".
func (e *Extensions) Has(extension string) bool { return slices.Contains(e.listed, extension) }

// offers is Has for the registry's name of an extension, which is not always the
// name that drivers list.
func (e *Extensions) offers(extension string) bool {
	switch {
	case e.Has(extension):
		return true
	case extension == "cl_khr_gl_sharing":
		return e.Has("cl_APPLE_gl_sharing")
	case strings.HasPrefix(extension, "cl_intel_sharing_format_query_"):
		return e.Has("cl_intel_sharing_format_query")
	}
	return strings.HasPrefix(extension, "cl_loader_") // the ICD loader's own, which no platform lists
}

// Lookup returns the platform's extension function of a C name, or
// errors.ErrUnsupported. A function that has a method is checked as the method is.
// For any other, ask [Extensions.Has] first: drivers give out addresses of functions
// that they do not support.
func (e *Extensions) Lookup(name string) (Func, error) {
	if i := commandIndex(name); i >= numCore {
		fn, err := e.entry(i)
		return Func(fn), err
	}
	fn, err := e.find(&command{name: name})
	return Func(fn), err
}

// entry returns the address of commands[i].
func (e *Extensions) entry(i int) (uintptr, error) {
	if fn := e.table[i-numCore].Load(); fn != 0 {
		return fn, nil
	}
	c := &commands[i]
	if !e.offers(c.origin) {
		return 0, fmt.Errorf("%w: %s needs %s, which the platform %q lacks", errors.ErrUnsupported, c.name, c.origin, e.name)
	}
	fn, err := e.find(c)
	if err != nil {
		// Some functions, such as those for OpenGL, are only exported.
		if fn, _ = export(c); fn == 0 {
			return 0, err
		}
	}
	e.table[i-numCore].Store(fn)
	return fn, nil
}

// find asks the platform for c's address.
func (e *Extensions) find(c *command) (uintptr, error) {
	a := abi.AcquireArena()
	defer a.Release()
	var p unsafe.Pointer
	err := errors.ErrUnsupported
	if !e.old {
		p, err = GetExtensionFunctionAddressForPlatform(e.platform, a.CString(c.name))
	}
	if err != nil { // the platform or the library is older than OpenCL 1.2
		p, _ = GetExtensionFunctionAddress(a.CString(c.name))
	}
	if p == nil {
		return 0, fmt.Errorf("%w: the platform %q has no %s", errors.ErrUnsupported, e.name, c)
	}
	remember(uintptr(p), c)
	return uintptr(p), nil
}

package clx

import (
	"errors"
	"fmt"
	"sync"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// A Platform is one installed driver. There is one Platform for each, for the life of the process.
type Platform struct {
	handle                abi.PlatformID
	name, vendor, version string
}

var (
	// discovery is held while listing platforms and devices: PoCL's first listing races with itself.
	discovery sync.Mutex
	platforms sync.Map // abi.PlatformID to *Platform
)

// Platforms returns the installed platforms (clGetPlatformIDs), passing over those that do not answer. Having
// none is not an error; having no OpenCL library is [ErrNoLibrary].
func Platforms() ([]*Platform, error) {
	list, broken, err := listPlatforms()
	if err == nil && len(list) == 0 {
		err = broken
	}
	return list, wrap("list platforms", err)
}

func listPlatforms() (list []*Platform, broken, err error) {
	handles, err := listHandles(abi.CL_PLATFORM_NOT_FOUND_KHR, loader.GetPlatformIDs)
	for _, h := range handles {
		if p, err := platformOf(h); err != nil {
			broken = errors.Join(broken, err)
		} else {
			list = append(list, p)
		}
	}
	return list, broken, err
}

// listHandles asks for a count and then for that many handles. The status none means an empty list.
func listHandles[H ~uintptr](none abi.Status, get func(abi.Uint, *H, *abi.Uint) error) ([]H, error) {
	discovery.Lock()
	defer discovery.Unlock()
	var n abi.Uint
	if err := get(0, nil, &n); errors.Is(err, none) || err == nil && n == 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	handles := make([]H, n)
	if err := get(n, &handles[0], nil); err != nil {
		return nil, err
	}
	return handles, nil
}

func platformOf(h abi.PlatformID) (*Platform, error) {
	if p, ok := platforms.Load(h); ok {
		return p.(*Platform), nil
	}
	p := &Platform{handle: h}
	r := reader[abi.PlatformInfo]{get: getter(loader.GetPlatformInfo, h)}
	read(&r, abi.CL_PLATFORM_NAME, &p.name)
	read(&r, abi.CL_PLATFORM_VENDOR, &p.vendor)
	read(&r, abi.CL_PLATFORM_VERSION, &p.version)
	if r.err != nil {
		return nil, r.err
	}
	known, _ := platforms.LoadOrStore(h, p)
	return known.(*Platform), nil
}

// Devices returns the platform's devices (clGetDeviceIDs). Having none is not an error.
func (p *Platform) Devices() ([]*Device, error) {
	list, err := p.devices()
	return list, wrap("list devices", err)
}

var errNilPlatform = refuse(abi.CL_INVALID_PLATFORM, "the platform is nil")

func (p *Platform) devices() ([]*Device, error) {
	if p.Handle() == 0 {
		return nil, errNilPlatform
	}
	handles, err := listHandles(abi.CL_DEVICE_NOT_FOUND, func(n abi.Uint, list *abi.DeviceID, count *abi.Uint) error {
		return loader.GetDeviceIDs(p.handle, abi.CL_DEVICE_TYPE_ALL, n, list, count)
	})
	if err != nil {
		return nil, err
	}
	return devicesOf(handles)
}

// Name returns CL_PLATFORM_NAME.
func (p *Platform) Name() string { return orZero(p).name }

// Vendor returns CL_PLATFORM_VENDOR.
func (p *Platform) Vendor() string { return orZero(p).vendor }

// Version returns the version of OpenCL that CL_PLATFORM_VERSION names.
func (p *Platform) Version() abi.Version { return parseVersion(orZero(p).version) }

// String returns the name.
func (p *Platform) String() string { return p.Name() }

// Handle lends the raw handle.
func (p *Platform) Handle() abi.PlatformID { return orZero(p).handle }

// UnloadCompiler hints that no more programs will be built for now (clUnloadPlatformCompiler).
func (p *Platform) UnloadCompiler() error {
	err := errNilPlatform
	if min(p.Version(), libraryVersion()) >= v1_2 {
		err = loader.UnloadPlatformCompiler(p.handle)
	} else if p.Handle() != 0 {
		err = loader.UnloadCompiler()
	}
	return wrap("unload compiler", err)
}

var (
	v1_1 = abi.MakeVersion(1, 1, 0)
	v1_2 = abi.MakeVersion(1, 2, 0)
	v2_0 = abi.MakeVersion(2, 0, 0)
	v2_1 = abi.MakeVersion(2, 1, 0)
	v2_2 = abi.MakeVersion(2, 2, 0)
	v3_0 = abi.MakeVersion(3, 0, 0)
)

// parseVersion reads "OpenCL 3.0 and the vendor's words". Anything else is version 0.
func parseVersion(s string) abi.Version {
	var major, minor int
	if _, err := fmt.Sscanf(s, "OpenCL %d.%d", &major, &minor); err != nil {
		return 0
	}
	return abi.MakeVersion(major, minor, 0)
}

// libraryVersion is the newest version whose functions the library exports. It can be older than the devices
// behind it, as under Wine.
var libraryVersion = sync.OnceValue(func() abi.Version {
	version := v1_1
	for _, next := range []struct {
		version  abi.Version
		function string
	}{
		{v1_2, "clEnqueueMarkerWithWaitList"},
		{v2_0, "clCreateCommandQueueWithProperties"},
		{v2_1, "clCreateProgramWithIL"},
		{v2_2, "clSetProgramSpecializationConstant"},
		{v3_0, "clSetContextDestructorCallback"},
	} {
		if _, err := loader.Lookup(next.function); err != nil {
			return version
		}
		version = next.version
	}
	return ^abi.Version(0)
})

package clx

import (
	"errors"
	"slices"
	"strings"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// LoadBuiltIn makes a program of kernels that devices have built in (clCreateProgramWithBuiltInKernels), for
// those of the context's devices that have them all. CL_DEVICE_BUILT_IN_KERNELS lists the names.
func (c *Context) LoadBuiltIn(names ...string) (*Program, error) {
	return create("load built-in kernels", c.ref(), contextKind, func() (*Program, error) {
		if len(names) == 0 {
			return nil, invalid("no kernel is named")
		}
		b := &build{c: c}
		var offered []string
		for _, d := range c.devices {
			if d.api < v1_2 {
				continue
			}
			has, err := query[[]string](getter(loader.GetDeviceInfo, d.id()), abi.CL_DEVICE_BUILT_IN_KERNELS)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(has, name) }) {
				b.devices = append(b.devices, d)
			}
			offered = append(offered, has...)
		}
		if len(b.devices) == 0 {
			slices.Sort(offered)
			return nil, unsupported("no device of the context has %q built in; they have %q", names, slices.Compact(offered))
		}
		a := abi.AcquireArena()
		defer a.Release()
		h, err := loader.CreateProgramWithBuiltInKernels(c.id(), abi.Uint(len(b.devices)),
			abi.Copy(a, deviceHandles(b.devices)), a.CString(strings.Join(names, ";")))
		if err != nil {
			return nil, err
		}
		// PoCL's program must be built. By the specification it is ready at once, and a build is refused.
		if err := loader.BuildProgram(h, 0, nil, nil, 0, 0); errors.Is(err, abi.CL_BUILD_PROGRAM_FAILURE) {
			_ = loader.ReleaseProgram(h)
			return nil, unsupported("%s lists %q, but its driver cannot build them", b.devices[0], names)
		}
		p := c.ownProgram(h, b.devices)
		p.builtIn = slices.Compact(slices.Sorted(slices.Values(names)))
		return p, nil
	})
}

package clx

import (
	"fmt"
	"slices"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// A Binary is a program's code for one device, in the driver's own format.
type Binary struct {
	Device *Device
	Data   []byte
}

// Binaries returns the program's code for each of its devices, in their order (CL_PROGRAM_BINARIES).
func (p *Program) Binaries() ([]Binary, error) {
	return create("read binaries", p.ref(), programKind, p.binaries)
}

func (p *Program) binaries() ([]Binary, error) {
	var listed []abi.DeviceID
	var data [][]byte
	r := reader[abi.ProgramInfo]{get: getter(loader.GetProgramInfo, p.id())}
	read(&r, abi.CL_PROGRAM_DEVICES, &listed)
	read(&r, abi.CL_PROGRAM_BINARIES, &data)
	if r.err != nil {
		return nil, r.err
	}
	if len(data) != len(listed) { // PoCL lists every device, but only the binaries that it has built
		listed = slices.DeleteFunc(listed, func(h abi.DeviceID) bool {
			return !slices.ContainsFunc(p.devices, func(d *Device) bool { return indexOfDevice([]abi.DeviceID{h}, d) == 0 })
		})
	}
	list := make([]Binary, len(p.devices))
	for i, d := range p.devices {
		at := indexOfDevice(listed, d)
		if at < 0 || len(data) != len(listed) || len(data[at]) == 0 {
			return nil, unsupported("the driver gives no binary of this program for %s", d)
		}
		list[i] = Binary{d, data[at]}
	}
	return list, nil
}

// indexOfDevice finds d or else its nearest ancestor, for which some drivers build in a sub-device's place.
func indexOfDevice(list []abi.DeviceID, d *Device) int {
	for ; d != nil; d = d.parent {
		if i := slices.Index(list, d.id()); i >= 0 {
			return i
		}
	}
	return -1
}

// LoadBinaries makes a program for the binaries' devices (clCreateProgramWithBinary), and builds it unless it is
// an object or a library for [Context.Link]. A nil Device is the context's first. Of the options, give the Flags
// and Language of the original build.
//
// Drivers trust a binary: it runs as native code, and a damaged one can crash the process. Some also lose the
// parameters' types, so that fewer wrong arguments are caught. [BuildOptions.Cache] has neither drawback.
func (c *Context) LoadBinaries(binaries []Binary, o *BuildOptions) (*Program, error) {
	const op = "load binaries"
	options, data := orZero(o), map[*Device][]byte{}
	options.Devices = nil
	err := c.ref().with(contextKind, func(uintptr) error {
		if len(binaries) == 0 {
			return invalid("there are none")
		}
		for _, b := range binaries {
			switch d, err := c.member(b.Device); {
			case err != nil:
				return err
			case len(b.Data) == 0:
				return refuse(abi.CL_INVALID_BINARY, "the binary for %s is empty", d)
			case data[d] != nil:
				return refuse(abi.CL_INVALID_DEVICE, "%s has two binaries", d)
			default:
				data[d], options.Devices = b.Data, append(options.Devices, d)
			}
		}
		return nil
	})
	if err != nil {
		return nil, wrap(op, err)
	}
	return c.buildLoaded(op, options, func(b *build) (*Program, error) {
		ordered := make([][]byte, len(b.devices))
		for i, d := range b.devices {
			ordered[i] = data[d]
		}
		h, err := b.loadBinaries(ordered)
		if b.object = err == nil && isUnlinked(h, b.devices[0]); b.object {
			return b.own(h, nil)
		}
		return b.own(b.executable(h, err))
	})
}

// loadBinaries takes a binary that is not empty for each of the build's devices.
func (b *build) loadBinaries(data [][]byte) (abi.Program, error) {
	a := abi.AcquireArena()
	defer a.Release()
	n := len(data)
	sizes, pointers, statuses := abi.Make[abi.Size](a, n), abi.Make[*byte](a, n), abi.Make[abi.Int](a, n)
	for i, d := range data {
		sizes[i], pointers[i] = abi.Size(len(d)), abi.Copy(a, d)
	}
	h, err := loader.CreateProgramWithBinary(b.c.id(), abi.Uint(n), abi.Copy(a, deviceHandles(b.devices)), &sizes[0], &pointers[0], &statuses[0])
	if i := slices.Index(statuses, abi.Int(abi.CL_INVALID_BINARY)); err != nil && i >= 0 {
		err = fmt.Errorf("%w: it is not for %s, or not for this version of its driver", err, b.devices[i])
	}
	return h, err
}

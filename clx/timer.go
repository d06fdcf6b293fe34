package clx

import (
	"errors"
	"time"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// Timers reads the device's clock, which a [Profile] is on, and the driver's host clock at one moment
// (clGetDeviceAndHostTimer). The zero of each is arbitrary.
func (d *Device) Timers() (device, host time.Duration, err error) {
	var onDevice, onHost abi.Ulong
	err = d.readTimer(func() error { return loader.GetDeviceAndHostTimer(d.id(), &onDevice, &onHost) })
	return time.Duration(onDevice), time.Duration(onHost), err
}

// HostTimer reads only the host clock of [Device.Timers], which is quicker (clGetHostTimer).
func (d *Device) HostTimer() (time.Duration, error) {
	var onHost abi.Ulong
	err := d.readTimer(func() error { return loader.GetHostTimer(d.id(), &onHost) })
	return time.Duration(onHost), err
}

func (d *Device) readTimer(read func() error) error {
	return wrap("read timer", d.ref().with(deviceKind, func(uintptr) error {
		if err := d.need(v2_1, "timers"); err != nil {
			return err
		}
		resolution, err := query[uint64](getter(loader.GetPlatformInfo, d.platform.handle), abi.CL_PLATFORM_HOST_TIMER_RESOLUTION)
		if err != nil {
			return err
		}
		if resolution != 0 { // that is the platform's word, and a device can still decline
			if err := read(); !errors.Is(err, abi.CL_INVALID_OPERATION) {
				return err
			}
		}
		return unsupported("%s cannot relate its timer to the host's", d)
	}))
}

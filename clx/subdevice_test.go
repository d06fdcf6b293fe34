package clx_test

import (
	"errors"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
	"github.com/opencl/opencl/loader"
)

// relay has each device of one context add to a buffer in turn.
func relay(t *testing.T, devices []*clx.Device) {
	t.Helper()
	c := newContextWith(t, &clx.ContextOptions{Devices: devices})
	wantSlice(t, c.Devices(), devices)
	b, add := bufferOf[int32](t, c, 0, 100), newKernel(t, c, kernels, "add")
	var last clx.Event
	for _, d := range devices {
		q := must(c.NewQueue(&clx.QueueOptions{Device: d}))(t)
		d.Release() // the context keeps it
		check(t, q.Migrate([]clx.Mem{b}, 0, clx.After(last)))
		check(t, q.Run(add, clx.Global(2), clx.Args{b, int32(1)}, clx.Record(&last)))
	}
	n := int32(len(devices))
	wantSlice(t, must(b.ReadAll(c.Queue(), clx.After(last)))(t), []int32{n, 100 + n})
}

func TestPartition(t *testing.T) {
	d := newContext(t).Devices()[0]
	units := d.ComputeUnits()
	half := max(units/2, 1)
	for _, way := range []struct {
		name         string
		split        func() ([]*clx.Device, error)
		count, units int // 0 if it is the driver's choice
	}{
		{"equally", func() ([]*clx.Device, error) { return d.PartitionEqually(half) }, units / half, half},
		{"counts", func() ([]*clx.Device, error) { return d.PartitionByCounts([]int{1, 1}[:min(units, 2)]...) }, min(units, 2), 1},
		{"affinity", func() ([]*clx.Device, error) {
			return d.PartitionByAffinity(abi.CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
		}, 0, 0},
	} {
		t.Run(way.name, func(t *testing.T) {
			subs := supported(way.split())(t)
			if way.count != 0 && len(subs) != way.count {
				t.Fatalf("got %d sub-devices, want %d", len(subs), way.count)
			}
			for _, sub := range subs {
				if sub.Parent() != d || way.units != 0 && sub.ComputeUnits() != way.units || must(clx.ImportDevice(sub.Handle()))(t) != sub {
					t.Errorf("a sub-device of %v has %d compute units", sub.Parent(), sub.ComputeUnits())
				}
			}
			relay(t, subs)
			wantError(t, errOf(clx.NewContext(&clx.ContextOptions{Devices: subs})), clx.ErrReleased)
		})
	}
}

func TestBadPartitions(t *testing.T) {
	d := newContext(t).Devices()[0]
	wantError(t, errOf((*clx.Device)(nil).PartitionEqually(1)), abi.CL_INVALID_DEVICE, "nil")
	for _, err := range []error{
		errOf(d.PartitionEqually(0)), errOf(d.PartitionEqually(d.ComputeUnits() + 1)),
		errOf(d.PartitionByCounts()), errOf(d.PartitionByCounts(1, -1)), errOf(d.PartitionByCounts(d.ComputeUnits(), 1)),
	} {
		if !errors.Is(err, errors.ErrUnsupported) {
			wantError(t, err, nil, "compute units")
		}
	}
	wantError(t, errOf(d.PartitionByAffinity(3)), nil, "partition")
	if d.Release(); d.Handle() == 0 || d.Parent() != nil {
		t.Error("a root device was released")
	}
}

func TestImportSubDevice(t *testing.T) {
	d := newContext(t).Devices()[0]
	supported(d.PartitionByCounts(1))(t)[0].Release()
	var h abi.DeviceID
	list := []abi.DevicePartitionProperty{abi.CL_DEVICE_PARTITION_BY_COUNTS, 1, abi.CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0}
	check(t, loader.CreateSubDevices(d.Handle(), &list[0], 1, &h, nil))
	sub := must(clx.ImportDevice(h))(t)
	check(t, loader.ReleaseDevice(h))
	if sub.Parent() != d {
		t.Errorf("the parent is %v, want %v", sub.Parent(), d)
	}
	relay(t, []*clx.Device{sub})
}

func TestContextOverRootDevices(t *testing.T) {
	// PoCL then has two devices; other drivers ignore the variable.
	var env []string
	if testenv.Driver() != "remote" {
		env = []string{"POCL_DEVICES=pthread basic"}
	}
	if !testenv.InChild(t, env...) {
		return
	}
	devices := must(newContext(t).Devices()[0].Platform().Devices())(t)
	if len(devices) < 2 {
		t.Skip("the platform has one device")
	}
	relay(t, devices)
}

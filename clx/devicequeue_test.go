package clx_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

const enqueueSource = `
void spread(queue_t q, global int *v) {
	enqueue_kernel(q, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), ^{ v[get_global_id(0)] += 10; });
}
kernel void in_given(global int *v, queue_t q) { spread(q, v); }
kernel void in_default(global int *v) { spread(get_default_queue(), v); }`

func TestDeviceQueue(t *testing.T) {
	c := newContext(t)
	if _, err := c.NewDeviceQueue(&clx.DeviceQueueOptions{Default: true}); err != nil {
		wantError(t, err, errors.ErrUnsupported, "on-device queues", c.Devices()[0].Name())
		t.Skip(err)
	}
	runtime.GC() // the context keeps its default queue
	q, b := c.Queue(), bufferOf(t, c, count(4)...)
	p := must(c.Build(enqueueSource, &clx.BuildOptions{Language: clx.CL20}))(t)
	inGiven, inDefault := must(p.NewKernel("in_given"))(t), must(p.NewKernel("in_default"))(t)
	check(t, q.Run(inDefault, clx.Global(1), clx.Args{b}))
	wantContents(t, b, 10, 11, 12, 13)

	made := must(c.NewDeviceQueue(&clx.DeviceQueueOptions{Size: 16 << 10}))(t)
	dq := must(c.ImportDeviceQueue(made.Handle()))(t)
	made.Release()
	if size := must(dq.Size())(t); size != 16<<10 || dq.Device() != q.Device() || dq.Context() != c {
		t.Errorf("the queue has %d bytes, on %v", size, dq.Device())
	}
	check(t, q.Run(inGiven, clx.Global(1), clx.Args{b, dq}))
	wantContents(t, b, 20, 21, 22, 23)

	wantError(t, q.Run(inGiven, clx.Global(1), clx.Args{b, q}), abi.CL_INVALID_ARG_VALUE, "want *clx.DeviceQueue")
	wantError(t, q.Run(inGiven, clx.Global(1), clx.Args{b, new(clx.DeviceQueue)}), abi.CL_INVALID_ARG_VALUE, "nil")
	wantError(t, errOf(c.ImportQueue(dq.Handle())), abi.CL_INVALID_COMMAND_QUEUE, "ImportDeviceQueue")
	wantError(t, errOf(c.NewDeviceQueue(&clx.DeviceQueueOptions{Size: -1})), abi.CL_INVALID_VALUE, "size")

	supported(dq, dq.SetDefault())(t)
	if got := must(clx.QueueInfo[abi.CommandQueue](abi.CL_QUEUE_DEVICE_DEFAULT).Get(q))(t); got != dq.Handle() {
		t.Errorf("the default queue is %#x, want %#x", got, dq.Handle())
	}
	check(t, q.Run(inDefault, clx.Global(1), clx.Args{b}))
	dq.Release()
	wantContents(t, b, 30, 31, 32, 33)
	wantError(t, q.Run(inGiven, clx.Global(1), clx.Args{b, dq}), clx.ErrReleased)
}

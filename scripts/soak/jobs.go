package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// A job takes random data through the device in one way, and checks what comes back.
type job struct {
	*load
	q    *clx.Queue // other goroutines use it too
	data []uint32
	key  uint32
	made []interface{ Release() }
}

var jobs = []struct {
	name  string
	every int // it runs in one round of this many
	run   func(*job)
}{
	{"launch", 1, launch},
	{"two queues", 1, twoQueues},
	{"gate", 1, gate},
	{"failed gate", 4, failedGate},
	{"native kernel", 1, native},
	{"map", 1, mapped},
	{"pool", 1, pooled},
	{"sub-buffer", 1, subBuffer},
	{"host memory", 1, hostMemory},
	{"image", 2, image},
	{"large buffer", 8, large},
	{"own context", 256, ownContext},
}

// keep has o released at the job's end, unless the load forgets.
func keep[T interface{ Release() }](j *job, o T) T {
	j.made = append(j.made, o)
	return o
}

func (j *job) upload() *clx.Buffer[uint32] { return keep(j, must(clx.NewBufferFrom(j.c, j.data, nil))) }

// stir launches k on b, and does the same to the job's data.
func (j *job) stir(q *clx.Queue, k *clx.Kernel, b *clx.Buffer[uint32], opts ...clx.Option) {
	check(q.Run(k, clx.Global(len(j.data)).Local(group), clx.Args{b, j.key}, opts...))
	for i, v := range j.data {
		j.data[i] = v*2654435761 + j.key
	}
}

func (j *job) want(got []uint32) {
	if !slices.Equal(got, j.data) {
		check(fmt.Errorf("wrong result for %d values with key %#x", len(j.data), j.key))
	}
}

func launch(j *job) {
	b := j.upload()
	j.stir(j.q, j.kernel, b)
	j.stir(j.q, keep(j, must(j.kernel.Clone())), b)
	j.want(must(b.ReadAll(j.q)))
}

func twoQueues(j *job) {
	b, other := keep(j, must(clx.NewBuffer[uint32](j.c, len(j.data), nil))), keep(j, must(j.c.NewQueue(nil)))
	written := keep(j, must(b.WriteAsync(other, 0, slices.Clone(j.data))))
	var stirred clx.Event
	j.stir(j.q, j.kernel, b, clx.After(written), clx.Record(&stirred))
	got, ended := make([]uint32, len(j.data)), make(chan error)
	read := keep(j, must(b.ReadAsync(other, 0, got, clx.After(keep(j, stirred)))))
	check(read.Notify(clx.Complete, func(err error) { ended <- err }))
	check(<-ended)
	j.want(got)
}

func gate(j *job) {
	b, u, got := j.upload(), keep(j, must(j.c.NewUserEvent())), make([]uint32, len(j.data))
	j.stir(j.q, j.kernel, b, clx.After(u.Event))
	read := keep(j, must(b.ReadAsync(j.q, 0, got)))
	check(u.Complete())
	<-read.Done()
	check(read.Err())
	j.want(got)
}

var errOnPurpose = errors.New("failed on purpose")

// failedGate has a queue of its own, since a failure also reaches the others who read from a queue.
func failedGate(j *job) {
	b, u, q := j.upload(), keep(j, must(j.c.NewUserEvent())), keep(j, must(j.c.NewQueue(nil)))
	written := keep(j, must(b.WriteAsync(q, 0, make([]uint32, len(j.data)), clx.After(u.Event))))
	check(u.Fail(errOnPurpose))
	if err := written.Wait(context.Background()); !errors.Is(err, errOnPurpose) {
		check(fmt.Errorf("a write behind a failed event ended with %v", err))
	}
	j.want(must(b.ReadAll(j.q)))
}

func native(j *job) {
	b := j.upload()
	j.stir(j.q, j.kernel, b)
	check(j.q.RunNative(func(n *clx.Native) error { slices.Reverse(b.In(n)); return nil }, []clx.Mem{b}))
	slices.Reverse(j.data)
	j.stir(j.q, j.kernel, b)
	j.want(must(b.ReadAll(j.q)))
}

// mapped unmaps in both modes: the collector never ends a mapping.
func mapped(j *job) {
	b := keep(j, must(clx.NewBuffer[uint32](j.c, len(j.data), &clx.BufferOptions{HostMemory: true})))
	m := must(b.Map(j.q, 0, b.Len(), clx.WriteOnly))
	copy(m.Slice(), j.data)
	check(m.Unmap())
	j.stir(j.q, j.kernel, b)
	m = must(b.Map(j.q, 0, b.Len(), clx.ReadOnly))
	j.want(m.Slice())
	check(m.Unmap())
}

func pooled(j *job) {
	b := keep(j, must(clx.NewBuffer[uint32](j.c, len(j.data), &clx.BufferOptions{Pool: j.pool})))
	check(b.CopyFrom(j.q, 0, j.upload(), 0, b.Len()))
	j.stir(j.q, j.kernel, b)
	j.want(must(b.ReadAll(j.q)))
	j.stir(j.q, j.kernel, b) // still queued when the memory returns to the pool
}

func subBuffer(j *job) {
	from := j.upload()
	off := max(from.Alignment(), group)
	parent := keep(j, must(clx.NewBuffer[uint32](j.c, off+from.Len(), nil)))
	sub := keep(j, must(parent.Sub(off, from.Len(), nil)))
	check(parent.Fill(j.q, 0, parent.Len(), j.key))
	check(sub.CopyFrom(j.q, 0, from, 0, from.Len()))
	j.data = append(slices.Repeat([]uint32{j.key}, off), j.data...)
	j.stir(j.q, j.kernel, parent)
	j.want(must(parent.ReadAll(j.q)))
}

func hostMemory(j *job) {
	host := must(clx.MakeAligned[uint32](j.c, len(j.data)))
	copy(host, j.data)
	b := keep(j, must(clx.NewBufferOver(j.c, host, nil)))
	j.stir(j.q, j.kernel, b)
	j.want(must(b.ReadAll(j.q)))
}

func image(j *job) {
	format := clx.ImageFormat{Order: abi.CL_RGBA, Type: abi.CL_UNSIGNED_INT32}
	im, err := clx.NewImageFrom(j.c, clx.Image2D(group/4, len(j.data)/group), format, j.data, nil)
	if errors.Is(err, errors.ErrUnsupported) {
		return
	}
	b := keep(j, must(clx.NewBuffer[uint32](j.c, len(j.data), nil)))
	check(clx.CopyImageToBuffer(j.q, b, 0, keep(j, must(im, err)), im.Bounds()))
	j.stir(j.q, j.kernel, b)
	j.want(must(b.ReadAll(j.q)))
}

// large takes much device memory and little of the Go heap.
func large(j *job) {
	const n = 1 << 18
	b := keep(j, must(clx.NewBuffer[uint32](j.c, n, nil)))
	check(b.Fill(j.q, 0, n, j.key))
	got := make([]uint32, len(j.data))
	check(b.Read(j.q, n-len(got), got))
	j.data = slices.Repeat([]uint32{j.key}, len(got))
	j.want(got)
}

func ownContext(j *job) {
	c := keep(j, must(clx.NewContext(nil)))
	k, b := must(must(c.Build(source, nil)).NewKernel("stir")), must(clx.NewBufferFrom(c, j.data, nil))
	keep(j, k.Program())
	j.stir(c.Queue(), keep(j, k), keep(j, b))
	j.want(must(b.ReadAll(c.Queue())))
}

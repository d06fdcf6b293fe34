package clx

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// A HostSlice is pinned host memory, which a device reads and writes directly. A transfer from or to any part of
// its slice runs at the full speed of the bus, and an asynchronous one truly in the background.
//
// The slice is the driver's memory, so the collector never releases a HostSlice or its context: call Release on
// one of the two.
type HostSlice[T any] struct{ h *hostSlice }

type hostSlice struct {
	ref
	data []byte
}

var hostSliceKind = &kind{name: "host slice", invalid: abi.CL_INVALID_VALUE}

// NewHostSlice makes n zeroed elements of pinned memory (a mapped buffer with CL_MEM_ALLOC_HOST_PTR). Pinning is
// slow, so make few and reuse them.
func NewHostSlice[T any](c *Context, n int) (*HostSlice[T], error) {
	return create("create host slice", c.ref(), contextKind, func() (*HostSlice[T], error) {
		size, err := elemSize[T]()
		if err == nil {
			size, err = c.checkAlloc(n, size)
		}
		if err != nil {
			return nil, err
		}
		data, unpin, err := c.pinHost(c.devices[0], max(size, 1))
		if err != nil {
			return nil, err
		}
		clear(data)
		h := &hostSlice{data: data[:size]}
		o := &object{kind: hostSliceKind, free: func() {
			hostSlices.remove(h) // until now the list has kept h, and so its context, from the collector
			unpin()
		}}
		o.Hold()
		defer o.done()
		h.own(c, o)
		hostSlices.add(h)
		return &HostSlice[T]{h}, nil
	})
}

// pinHost returns pinned memory, and the func that frees it. It maps on a queue of its own, so as not to wait for
// the user's commands.
func (c *Context) pinHost(d *Device, size int) (data []byte, unpin func(), err error) {
	q, err := c.createQueue(d, 0)
	if err != nil {
		return nil, nil, err
	}
	mem, err := loader.CreateBuffer(c.id(), abi.CL_MEM_READ_WRITE|abi.CL_MEM_ALLOC_HOST_PTR, abi.Size(size), nil)
	if err != nil {
		_ = loader.ReleaseCommandQueue(q)
		return nil, nil, err
	}
	release := func() {
		_ = loader.ReleaseMemObject(mem)
		_ = loader.ReleaseCommandQueue(q)
	}
	p, err := loader.EnqueueMapBuffer(q, mem, abi.CL_TRUE, abi.CL_MAP_READ|abi.CL_MAP_WRITE, 0, abi.Size(size), 0, nil, nil)
	if err != nil {
		release()
		return nil, nil, err
	}
	f := c.family
	f.account(pinnedBytes, size)
	return unsafe.Slice((*byte)(p), size), func() {
		_ = unmapNow(q, p, func(q abi.CommandQueue, p unsafe.Pointer, waits abi.Uint, wait, out *abi.Event) error {
			return loader.EnqueueUnmapMemObject(q, mem, p, waits, wait, out)
		})
		release()
		f.account(pinnedBytes, -size)
	}, nil
}

func (h *hostSlice) asRef() *ref {
	if h == nil {
		return nil
	}
	return &h.ref
}

// Slice returns the elements, which must not be touched after Release. It is nil from then on.
func (s *HostSlice[T]) Slice() []T {
	if h := orZero(s).h; h != nil && !h.o.Released() {
		return sliceOf[T](h.data)
	}
	return nil
}

// Context returns the slice's context.
func (s *HostSlice[T]) Context() *Context { return orZero(s).h.asRef().context() }

// Release frees the memory, once the transfers already enqueued on it have ended.
func (s *HostSlice[T]) Release() { orZero(s).h.asRef().release() }

// A hostSliceList finds the HostSlice that a transfer's slice lies in. Readers take no lock.
type hostSliceList struct {
	mu     sync.Mutex
	sorted atomic.Pointer[[]*hostSlice] // by address; never changed in place
}

var hostSlices hostSliceList

// place compares h with the address p, and gives 0 if p lies in it.
func (h *hostSlice) place(p uintptr) int {
	switch start := uintptr(addressOf(h.data)); {
	case p < start:
		return 1
	case p-start >= uintptr(cap(h.data)):
		return -1
	}
	return 0
}

func (l *hostSliceList) add(h *hostSlice) {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := orZero(l.sorted.Load())
	i, _ := slices.BinarySearchFunc(list, uintptr(addressOf(h.data)), (*hostSlice).place)
	list = slices.Insert(slices.Clone(list), i, h)
	l.sorted.Store(&list)
}

func (l *hostSliceList) remove(h *hostSlice) {
	l.mu.Lock()
	defer l.mu.Unlock()
	list := slices.DeleteFunc(slices.Clone(*l.sorted.Load()), func(other *hostSlice) bool { return other == h })
	l.sorted.Store(&list)
}

func (l *hostSliceList) find(data []byte) *hostSlice {
	list := orZero(l.sorted.Load())
	if i, ok := slices.BinarySearchFunc(list, uintptr(addressOf(data)), (*hostSlice).place); ok {
		return list[i]
	}
	return nil
}

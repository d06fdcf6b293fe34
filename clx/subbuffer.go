package clx

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/quirks"
	"github.com/opencl/opencl/loader"
)

// Sub returns the n elements from off as a buffer that shares b's memory (clCreateSubBuffer), and keeps that
// memory after b is released. Sub-buffers can overlap and can have sub-buffers. Unless n is 0, off must be a
// multiple of [Buffer.Alignment].
func (b *Buffer[T]) Sub(off, n int, o *BufferOptions) (*Buffer[T], error) {
	return create("create sub-buffer", b.memory().asRef(), bufferKind, func() (*Buffer[T], error) {
		if err := checkSpan(off, n, b.Len()); err != nil {
			return nil, err
		}
		if step := b.Alignment(); n > 0 && off%step != 0 {
			below := off - off%step
			return nil, refuse(abi.CL_MISALIGNED_SUB_BUFFER_OFFSET,
				"offset %d is misaligned: a sub-buffer starts at a multiple of %d bytes, so the nearest offsets are %d and %d",
				off, b.m.ctx.alignment(), below, below+step)
		}
		m, err := b.m.sub(off, n, sizeOf[T](), orZero(o))
		if err != nil {
			return nil, err
		}
		return &Buffer[T]{m}, nil
	})
}

func (m *memory) sub(off, n, size int, o BufferOptions) (*memory, error) {
	c := m.ctx
	if o.Access == ReadWrite {
		o.Access = m.access
	}
	if o.HostAccess == ReadWrite {
		o.HostAccess = m.hostAccess
	}
	flags, err := c.accessFlags(o.Access, o.HostAccess)
	switch {
	case err != nil:
		return nil, err
	case o.HostMemory || o.Pool != nil:
		return nil, invalid("a sub-buffer lies where its parent does, and cannot ask for HostMemory or a Pool")
	case !m.access.allows(o.Access) || !m.hostAccess.allows(o.HostAccess):
		return nil, invalid("a sub-buffer cannot have more access than its parent, which is %v for kernels and %v for the host", m.access, m.hostAccess)
	case n == 0:
		return c.allocate(0, size, backing{}, o)
	}
	// OpenCL's sub-buffers do not nest, so each is made from the root.
	sub := &memory{typ: m.typ, size: n * size, root: m.root, origin: m.origin + off*size, access: o.Access, hostAccess: o.HostAccess}
	region := abi.BufferRegion{Origin: abi.Size(sub.origin), Size: abi.Size(sub.size)}
	if err := m.root.settleOnDevice(); err != nil {
		return nil, err
	}
	subs := &m.root.subs
	subs.mu.Lock()
	h, err := loader.CreateSubBuffer(m.root.id(), flags, abi.CL_BUFFER_CREATE_TYPE_REGION, unsafe.Pointer(&region))
	made := &object{handle: uintptr(h), kind: bufferKind}
	if err == nil && c.devices[0].quirks.Has(quirks.ReleaseSubBuffersInOrder) {
		subs.add(c.family, made, sub.origin, sub.origin+sub.size)
	}
	if subs.mu.Unlock(); err != nil {
		return nil, err
	}
	if f := c.family; c.devices[0].quirks.Has(quirks.DrainForSubBuffers) {
		made.free = func() {
			f.drain()
			made.releaseHandle()
		}
	}
	return c.ownMemory(sub, made), nil
}

// settleOnDevice moves a root to the device before it gets a sub-buffer, on a driver that needs that.
func (m *memory) settleOnDevice() error {
	d := m.ctx.devices[0]
	if !d.quirks.Has(quirks.RootsOnDevice) || m.settled.Load() {
		return nil
	}
	q, err := m.ctx.createQueue(d, 0) // so as not to wait for the user's commands
	if err != nil {
		return err
	}
	defer loader.ReleaseCommandQueue(q)
	h := m.id()
	err = m.ctx.allocating(0, func() error {
		return await(func(out *abi.Event) error { return loader.EnqueueMigrateMemObjects(q, 1, &h, 0, 0, nil, out) }, nil)
	})
	m.settled.Store(err == nil)
	return err
}

// Alignment returns the number of elements that the offset of a sub-buffer must be a multiple of.
func (b *Buffer[T]) Alignment() int {
	if b.memory() == nil {
		return 1
	}
	return b.m.ctx.elemAlignment(sizeOf[T]())
}

// elemAlignment is [Buffer.Alignment] for elements of that size. It is a power of two.
func (c *Context) elemAlignment(size int) int {
	bytes := c.alignment()
	return bytes / min(bytes, size&-size)
}

// siblings lists the sub-buffers of one allocation, on a driver that must release overlapping ones newest first.
type siblings struct {
	mu   sync.Mutex
	list []sibling // oldest first
	end  int       // no sub-buffer has reached past this byte
}

type sibling struct {
	o        *object
	from, to int
}

// add gives the new sub-buffer o a use of each older one that it overlaps. The lock is held.
func (s *siblings) add(f *family, o *object, from, to int) {
	var older []*object
	if from < s.end {
		s.list = slices.DeleteFunc(s.list, func(other sibling) bool {
			if max(from, other.from) >= min(to, other.to) {
				return false
			}
			alive := other.o.Borrow()
			if alive {
				older = append(older, other.o)
			}
			return !alive
		})
	}
	s.list, s.end = append(s.list, sibling{o, from, to}), max(s.end, to)
	if older == nil {
		return
	}
	o.free = func() {
		f.drain() // a queued command would keep this one past the older ones
		o.releaseHandle()
		for _, other := range slices.Backward(older) {
			other.done()
		}
	}
}

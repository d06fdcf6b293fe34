package clx

import (
	"reflect"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/layout"
	"github.com/opencl/opencl/clx/internal/quirks"
	"github.com/opencl/opencl/loader"
)

// BufferOptions configures a buffer. The zero value is the default. For a sub-buffer, ReadWrite means the
// parent's access.
type BufferOptions struct {
	Access     Access // of kernels
	HostAccess Access // of transfers, maps and native kernels

	// HostMemory asks for memory that the host can reach (CL_MEM_ALLOC_HOST_PTR), which makes mapping cheap.
	HostMemory bool

	// Pool, if not nil, is where [NewBuffer] takes the memory from, and where it returns to.
	Pool *Pool
}

// A Buffer is an array of T in a context's memory. T is a sized number, one of abi's vectors, or an array or
// struct of those whose layout is the same in OpenCL C. Offsets and lengths count elements.
type Buffer[T any] struct{ m *memory }

// NewBuffer makes a buffer of n elements (clCreateBuffer), whose contents are undefined until they are written.
// n can be 0.
func NewBuffer[T any](c *Context, n int, o *BufferOptions) (*Buffer[T], error) {
	return newBuffer[T](c, n, backing{}, o)
}

// NewBufferFrom makes a buffer that holds a copy of data.
func NewBufferFrom[T any](c *Context, data []T, o *BufferOptions) (*Buffer[T], error) {
	return newBuffer[T](c, len(data), backing{flag: abi.CL_MEM_COPY_HOST_PTR, host: addressOf(bytesOf(data))}, o)
}

// elemSize returns the size of T, or why T cannot be shared with a kernel.
func elemSize[T any]() (int, error) {
	l, err := layout.Of(reflect.TypeFor[T]())
	if err != nil {
		return 0, invalid("%v", err)
	}
	return l.Size, nil
}

// A backing is the host memory that a new buffer copies or lies over.
type backing struct {
	flag  abi.MemFlags
	host  unsafe.Pointer
	adopt func(*object) // if not nil, sees the buffer's object before anything can release it
}

func newBuffer[T any](c *Context, n int, from backing, o *BufferOptions) (*Buffer[T], error) {
	return create("create buffer", c.ref(), contextKind, func() (*Buffer[T], error) {
		size, err := elemSize[T]()
		if err != nil {
			return nil, err
		}
		m, err := c.allocate(n, size, from, orZero(o))
		if err != nil {
			return nil, err
		}
		return &Buffer[T]{m}, nil
	})
}

// allocate makes a buffer of n elements of that size.
func (c *Context) allocate(n, size int, from backing, o BufferOptions) (*memory, error) {
	bytes, err := c.checkAlloc(n, size)
	if err != nil {
		return nil, err
	}
	flags, err := c.accessFlags(o.Access, o.HostAccess)
	if err != nil {
		return nil, err
	}
	if o.HostMemory {
		flags |= abi.CL_MEM_ALLOC_HOST_PTR
	}
	if n == 0 { // OpenCL has no empty buffers, so one element stands in
		from = backing{}
	}
	var made *object
	switch {
	case o.Pool == nil:
		var h abi.Mem
		h, err = c.createBuffer(flags|from.flag, max(bytes, size), from.host)
		made = &object{handle: uintptr(h), kind: bufferKind, bytes: bytes}
	case from.host != nil:
		err = invalid("only NewBuffer takes memory from a pool; fill its buffer with Write")
	default:
		made, err = o.Pool.take(c, max(bytes, size), flags)
	}
	if err != nil {
		return nil, err
	}
	m := &memory{typ: abi.CL_MEM_OBJECT_BUFFER, size: bytes, access: o.Access, hostAccess: o.HostAccess}
	if from.adopt != nil {
		from.adopt(made)
	}
	return c.ownMemory(m, made), nil
}

func (c *Context) createBuffer(flags abi.MemFlags, size int, host unsafe.Pointer) (h abi.Mem, err error) {
	err = c.allocating(size, func() error {
		h, err = loader.CreateBuffer(c.id(), flags, abi.Size(size), host)
		return err
	})
	return h, err
}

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
	return c.ownMemory(sub, made), nil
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

// View returns b with its bytes seen as elements of type U, of which they must make a whole number. The two are
// one object: releasing either releases both.
func View[U, T any](b *Buffer[T]) (*Buffer[U], error) {
	return create("view buffer", b.memory().asRef(), bufferKind, func() (*Buffer[U], error) {
		return typed[U](b.m)
	})
}

// typed returns m as a buffer of T.
func typed[T any](m *memory) (*Buffer[T], error) {
	size, err := elemSize[T]()
	if err != nil {
		return nil, err
	}
	if m.size%size != 0 {
		return nil, invalid("%d bytes are not a whole number of %v, which has %d", m.size, reflect.TypeFor[T](), size)
	}
	return &Buffer[T]{m}, nil
}

func (b *Buffer[T]) memory() *memory {
	if b == nil {
		return nil
	}
	return b.m
}

func (*Buffer[T]) describe() argType { return argType{pointerClass, readMemory, reflect.TypeFor[T]()} }

// Len returns the number of elements.
func (b *Buffer[T]) Len() int { return b.Size() / max(sizeOf[T](), 1) }

// Size returns the size in bytes.
func (b *Buffer[T]) Size() int { return b.memory().bytes() }

// Context returns the buffer's context.
func (b *Buffer[T]) Context() *Context { return b.memory().asRef().context() }

// Handle lends the raw handle, which is valid while b is reachable and not released.
func (b *Buffer[T]) Handle() abi.Mem { return abi.Mem(b.memory().asRef().lend()) }

// Release releases the buffer (clReleaseMemObject). Commands already enqueued still run.
func (b *Buffer[T]) Release() { b.memory().asRef().release() }

package clx

import (
	"cmp"
	"context"
	"sync/atomic"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/quirks"
	"github.com/opencl/opencl/loader"
)

// A Mapping is part of a [Buffer] or an [SVM], seen as a slice. The slice is the driver's memory, so the
// collector never releases a Mapping or its context: end it with Unmap or Release. Until then, commands on memory
// that is mapped for writing are refused.
type Mapping[T any] struct{ m *mapping }

// mapping is the ref of a Mapping. Its object has uses of the memory, the queue and the event.
type mapping struct {
	ref
	q        *Queue
	region   *mappedRegion
	set      *mapSet
	event    *event // of a map that the caller did not wait for
	data     atomic.Pointer[[]byte]
	claimed  atomic.Bool // by Unmap or Release
	unmapped bool        // the driver was told
	unmap    unmapper
}

// An unmapper enqueues the end of the mapping at p.
type unmapper func(q abi.CommandQueue, p unsafe.Pointer, waits abi.Uint, wait, out *abi.Event) error

// unmapNow ends the mapping at p and waits for that. No one can come back to a mapping that it leaves, so if the
// driver refuses it tries once more, and still returns the refusal.
func unmapNow(q abi.CommandQueue, p unsafe.Pointer, unmap unmapper) error {
	var refused error
	err := await(func(out *abi.Event) error {
		if refused = unmap(q, p, 0, nil, out); refused != nil {
			return unmap(q, p, 0, nil, out)
		}
		return nil
	}, nil)
	return cmp.Or(refused, err)
}

// Map makes n elements from off visible to the host, and waits for that (clEnqueueMapBuffer). With WriteOnly the
// slice starts out undefined, and all of it must be written. Mappings can overlap only if both are ReadOnly.
// Earlier failures are reported as [Buffer.Read] reports them.
func (b *Buffer[T]) Map(q *Queue, off, n int, access Access, opts ...Option) (*Mapping[T], error) {
	m, _, err := b.mapAs(q, blocking|readsBack, off, n, access, opts)
	return m, err
}

// MapAsync is Map without the wait.
func (b *Buffer[T]) MapAsync(q *Queue, off, n int, access Access, opts ...Option) (*Mapping[T], Event, error) {
	return b.mapAs(q, evented, off, n, access, opts)
}

func (b *Buffer[T]) mapAs(q *Queue, how mode, off, n int, access Access, opts []Option) (*Mapping[T], Event, error) {
	c, mem, size := q.begin("map buffer", how, opts), b.memory(), sizeOf[T]()
	if c.use(mem.asRef(), bufferKind) {
		c.check(checkSpan(off, n, b.Len()))
	}
	flags := c.mapFlags(mem, access)
	m, e, err := c.submitMap(opts, mem, off*size, n*size, access, mem.unmap, func(c *command) ([]byte, error) {
		p, err := loader.EnqueueMapBuffer(c.queue, mem.id(), c.blocks(), flags, abi.Size(off*size), abi.Size(n*size), c.waits, c.wait, c.out)
		if err != nil {
			return nil, err
		}
		return unsafe.Slice((*byte)(p), n*size), nil
	})
	if err != nil {
		return nil, e, err
	}
	return &Mapping[T]{m}, e, nil
}

func (m *memory) unmap(q abi.CommandQueue, p unsafe.Pointer, waits abi.Uint, wait, out *abi.Event) error {
	return loader.EnqueueUnmapMemObject(q, m.id(), p, waits, wait, out)
}

// mapFlags checks that the host can have that access to m, which the command is using.
func (c *command) mapFlags(m *memory, access Access) abi.MapFlags {
	if access < ReadWrite || access > WriteOnly {
		c.check(invalid("memory cannot be mapped as %v", access))
	}
	switch c.needHost(m, access); {
	case c.err != nil:
		return 0
	case access == ReadOnly:
		return abi.CL_MAP_READ
	case access == ReadWrite:
		return abi.CL_MAP_READ | abi.CL_MAP_WRITE
	case c.q.device.api >= v1_2:
		return abi.CL_MAP_WRITE_INVALIDATE_REGION
	}
	return abi.CL_MAP_WRITE
}

// submitMap is submit for a command that maps size bytes from off of mem, which it is using. call returns them.
func (c *command) submitMap(opts []Option, mem *memory, off, size int, access Access, unmap unmapper,
	call func(*command) ([]byte, error)) (*mapping, Event, error) {
	region := &mappedRegion{writes: access != ReadOnly}
	if c.err == nil {
		region.from, region.to = mem.origin+off, mem.origin+off+size
		c.check(mem.root.maps.add(region))
	}
	if c.err != nil {
		_, err := c.end(opts, nil)
		return nil, Event{}, err
	}
	if c.bytes = size; size == 0 {
		c.mode |= empty
	}
	m := &mapping{q: c.q, region: region, set: &mem.root.maps, unmap: unmap}
	o := &object{kind: mappingKind, parent: mem.o, onRelease: func() { m.claim() }, free: m.free}
	mem.o.Hold()
	c.q.s.Hold()
	o.Hold() // for this func
	defer o.done()
	c.hold(o)
	m.own(mem.ctx, o)
	if c.mode&blocking == 0 {
		c.makeEvent()
		m.event = c.slot.e
		m.event.Hold()
	}
	e, err := c.submitAsync(opts, func(c *command) error {
		data, err := call(c)
		if err == nil {
			m.data.Store(&data)
		}
		return err
	})
	if err != nil {
		o.release()
		return nil, e, err
	}
	return m, e, nil
}

// claim reports whether the caller is the first to end the mapping.
func (m *mapping) claim() bool {
	first := !m.claimed.Swap(true)
	if first {
		m.set.remove(m.region)
	}
	return first
}

// free unmaps what no command has: after Release, or after an Unmap that failed.
func (m *mapping) free() {
	if data := m.data.Load(); data != nil && !m.unmapped {
		if m.event != nil {
			_ = m.event.settle()
		}
		_ = unmapNow(m.q.s.id(), addressOf(*data), m.unmap)
	}
	if m.event != nil {
		m.event.done()
	}
	m.q.s.done()
	m.o.free, m.o.onRelease = nil, nil // they lead back to m, which has kept it from the collector
}

func (m *mapping) asRef() *ref {
	if m == nil {
		return nil
	}
	return &m.ref
}

// bytes waits for the map, and returns nil if that failed or the mapping has ended.
func (m *mapping) bytes() (data []byte) {
	_ = m.asRef().with(mappingKind, func(uintptr) error {
		if m.event == nil || m.event.wait(context.Background()) == nil {
			data = orZero(m.data.Load())
		}
		return nil
	})
	return data
}

func (m *mapping) end(opts []Option) error {
	const op = "unmap"
	if err := m.asRef().use(mappingKind); err != nil {
		return wrap(op, err)
	}
	defer m.o.done()
	c := m.q.begin(op, cleansUp, opts)
	if c.err == nil && !m.claim() {
		c.check(mappingKind.errReleased())
	}
	if c.err == nil {
		m.o.releaseInUse()
		c.hold(m.o)
		if m.event != nil {
			c.after = append(c.after, m.event)
		}
	}
	if m.region.from == m.region.to {
		c.mode |= empty
	}
	return c.submit(opts, func(c *command) error {
		if m.event != nil && c.q.device.quirks.Has(quirks.AwaitMaps) {
			_ = m.event.settle() // the driver sees how it ended
		}
		err := m.unmap(c.queue, addressOf(*m.data.Load()), c.waits, c.wait, c.out)
		m.unmapped = err == nil
		return err
	})
}

// Slice returns the mapped elements, which must not be touched once the mapping has ended. After MapAsync it
// waits for the map. It returns nil if the map failed or the mapping has ended.
func (m *Mapping[T]) Slice() []T { return sliceOf[T](orZero(m).m.bytes()) }

// Unmap enqueues the end of the mapping on the queue that made it (clEnqueueUnmapMemObject or
// clEnqueueSVMUnmap), and releases it.
func (m *Mapping[T]) Unmap(opts ...Option) error { return orZero(m).m.end(opts) }

// Release ends the mapping, if Unmap has not, and waits for that.
func (m *Mapping[T]) Release() { orZero(m).m.asRef().release() }

package clx

import (
	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// ReadRect copies the region r of b, whose rows lie as pitch says, to the start of dst, whose rows lie as
// dstPitch says, and waits for that (clEnqueueReadBufferRect). The gaps in dst are left alone, and its last row
// needs none. Earlier failures are reported as [Buffer.Read] reports them.
func (b *Buffer[T]) ReadRect(q *Queue, r Region, pitch Pitch, dst []T, dstPitch Pitch, opts ...Option) error {
	_, err := b.transferRect(q.begin("read rectangle", blocking|readsBack, opts), ReadOnly, r, pitch, dst, dstPitch, opts)
	return err
}

// WriteRect is the reverse of [Buffer.ReadRect], and returns when src can be used again
// (clEnqueueWriteBufferRect).
func (b *Buffer[T]) WriteRect(q *Queue, r Region, pitch Pitch, src []T, srcPitch Pitch, opts ...Option) error {
	_, err := b.transferRect(q.begin("write rectangle", blocking, opts), WriteOnly, r, pitch, src, srcPitch, opts)
	return err
}

// ReadRectAsync is ReadRect without the wait. It treats dst as [Buffer.ReadAsync] does.
func (b *Buffer[T]) ReadRectAsync(q *Queue, r Region, pitch Pitch, dst []T, dstPitch Pitch, opts ...Option) (Event, error) {
	return b.transferRect(q.begin("read rectangle", evented, opts), ReadOnly, r, pitch, dst, dstPitch, opts)
}

// WriteRectAsync is WriteRect without the wait. It treats src as [Buffer.WriteAsync] does.
func (b *Buffer[T]) WriteRectAsync(q *Queue, r Region, pitch Pitch, src []T, srcPitch Pitch, opts ...Option) (Event, error) {
	return b.transferRect(q.begin("write rectangle", evented, opts), WriteOnly, r, pitch, src, srcPitch, opts)
}

func (b *Buffer[T]) transferRect(c *command, access Access, r Region, pitch Pitch, host []T, hostPitch Pitch, opts []Option) (Event, error) {
	m, size := b.memory(), sizeOf[T]()
	c.useMemory(m)
	c.needHost(m, access)
	there := c.locate("buffer", r, size, pitch, b.Len(), size)
	here := c.locate("slice", r.At(), size, hostPitch, len(host), size)
	_, n := here.span()
	data := bytesOf(host)[:n]
	c.useHost(data)
	return c.submitAsync(opts, func(c *command) error {
		enqueue := loader.EnqueueWriteBufferRect
		if access == ReadOnly {
			enqueue = loader.EnqueueReadBufferRect
		}
		return enqueue(c.queue, m.id(), c.blocks(), triple(there.origin), triple(here.origin), triple(there.size),
			abi.Size(there.row), abi.Size(there.slice), abi.Size(here.row), abi.Size(here.slice), addressOf(data), c.waits, c.wait, c.out)
	})
}

// CopyRectFrom enqueues a copy of the region srcRegion of src to the region r of b, which has the same size
// (clEnqueueCopyBufferRect). The two must not overlap, and within one buffer they must have the same pitch.
func (b *Buffer[T]) CopyRectFrom(q *Queue, r Region, pitch Pitch, src *Buffer[T], srcRegion Region, srcPitch Pitch, opts ...Option) error {
	c, dst, source, size := q.begin("copy rectangle", 0, opts), b.memory(), src.memory(), sizeOf[T]()
	c.useMemory(dst)
	c.useMemory(source)
	to := c.locate("destination", r, size, pitch, b.Len(), size)
	from := c.locate("source", srcRegion, size, srcPitch, src.Len(), size)
	switch {
	case !c.check(checkSameSize(r, srcRegion)):
	case r.empty():
		c.mode |= empty
	case dst.root == source.root && to.overlaps(from, source.origin-dst.origin):
		c.check(errOverlap)
	case dst == source && pitch != srcPitch:
		c.check(invalid("a copy within one buffer needs one pitch, and got %+v and %+v", pitch, srcPitch))
	case dst == source && to.end(2) == 1: // a block in the first slice can take any slice pitch
		to.slice = from.slice
	case dst == source:
		from.slice = to.slice
	}
	return c.submit(opts, func(c *command) error {
		return loader.EnqueueCopyBufferRect(c.queue, source.id(), dst.id(), triple(from.origin), triple(to.origin), triple(to.size),
			abi.Size(from.row), abi.Size(from.slice), abi.Size(to.row), abi.Size(to.slice), c.waits, c.wait, c.out)
	})
}

// locate is the func of that name as a check of the command. After an error it returns an empty block.
func (c *command) locate(what string, r Region, step int, p Pitch, length, elem int) (b block) {
	if c.err == nil {
		b, c.err = locate(what, r, step, p, length, elem)
	}
	return b
}

package clx

import (
	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// Read copies len(dst) elements from offset off into dst, and waits for that (clEnqueueReadBuffer).
//
// If an earlier command of an in-order queue has failed and no call has returned that yet, Read returns it and
// reads nothing, so that stale data is never taken for a result.
func (b *Buffer[T]) Read(q *Queue, off int, dst []T, opts ...Option) error {
	_, err := b.memory().transfer(q, "read buffer", blocking|readsBack, ReadOnly, off, sizeOf[T](), bytesOf(dst), opts)
	return err
}

// ReadAll reads the whole buffer into a new slice.
func (b *Buffer[T]) ReadAll(q *Queue, opts ...Option) ([]T, error) {
	all := make([]T, b.Len())
	if err := b.Read(q, 0, all, opts...); err != nil {
		return nil, err
	}
	return all, nil
}

// Write copies src to offset off, and returns when src can be used again (clEnqueueWriteBuffer).
func (b *Buffer[T]) Write(q *Queue, off int, src []T, opts ...Option) error {
	_, err := b.memory().transfer(q, "write buffer", blocking, WriteOnly, off, sizeOf[T](), bytesOf(src), opts)
	return err
}

// ReadAsync is Read without the wait. Leave dst alone until the event has ended; clx keeps it alive and in place
// until then, whatever the caller drops. With 4,096 asynchronous transfers in flight on a queue, the next one
// waits for the device.
func (b *Buffer[T]) ReadAsync(q *Queue, off int, dst []T, opts ...Option) (Event, error) {
	return b.memory().transfer(q, "read buffer", evented, ReadOnly, off, sizeOf[T](), bytesOf(dst), opts)
}

// WriteAsync is Write without the wait. It treats src as [Buffer.ReadAsync] treats dst.
func (b *Buffer[T]) WriteAsync(q *Queue, off int, src []T, opts ...Option) (Event, error) {
	return b.memory().transfer(q, "write buffer", evented, WriteOnly, off, sizeOf[T](), bytesOf(src), opts)
}

// A transfer is a read or a write of a buffer.
type transfer struct {
	mem    abi.Mem
	access Access // ReadOnly or WriteOnly
	offset int
	host   []byte
}

// transfer moves host from or to the element at off. An element has size bytes.
func (m *memory) transfer(q *Queue, op string, how mode, access Access, off, size int, host []byte, opts []Option) (Event, error) {
	c := q.begin(op, how, opts)
	if c.useMemory(m) && c.check(checkSpan(off, len(host)/size, m.size/size)) {
		c.needHost(m, access)
		c.transfer = transfer{m.id(), access, off * size, host}
		c.useHost(host)
		if how&blocking != 0 && c.host == nil && m.o.family.stage.worthwhile(q.device, &c.transfer) && len(host) > 0 {
			c.mode |= exclusive | onHost
			return c.submitAsync(opts, (*command).runStaged)
		}
	}
	return c.submitAsync(opts, (*command).runTransfer)
}

// useHost declares the Go memory that the command reads or writes. Without any, the command is empty.
func (c *command) useHost(host []byte) {
	if c.bytes = len(host); c.bytes == 0 {
		c.mode |= empty
		return
	}
	if c.mode&blocking == 0 {
		c.pin = addressOf(host)
	}
	if h := hostSlices.find(host); h != nil && c.check(h.use(hostSliceKind)) {
		c.host, c.uses = h, append(c.uses, h.o)
	}
}

func (c *command) runTransfer() error {
	return c.transfer.enqueue(c.queue, c.blocks(), c.waits, c.wait, c.out)
}

func (t *transfer) enqueue(q abi.CommandQueue, blocks abi.Bool, waits abi.Uint, wait, out *abi.Event) error {
	enqueue := loader.EnqueueWriteBuffer
	if t.access == ReadOnly {
		enqueue = loader.EnqueueReadBuffer
	}
	return enqueue(q, t.mem, blocks, abi.Size(t.offset), abi.Size(len(t.host)), addressOf(t.host), waits, wait, out)
}

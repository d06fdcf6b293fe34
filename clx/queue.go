package clx

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/quirks"
	"github.com/opencl/opencl/loader"
)

// QueueOptions configures a queue. The zero value is the default.
type QueueOptions struct {
	Device     *Device // one of the context's; the default is its first
	OutOfOrder bool    // commands are ordered only by [After] and [Queue.Barrier]
	Profiling  bool    // commands are timed, for [Event.Profile]
}

// A Queue runs commands on one device. Goroutines can share it.
type Queue struct {
	r      ref
	s      *queue
	device *Device
}

// queue is the object of a Queue.
type queue struct {
	object
	number                int32 // among the context's, from 1
	api                   abi.Version
	outOfOrder, profiling bool
	waitByMarker          bool
	waitsOnHost           bool // the library has only clEnqueueWaitForEvents, on which drivers newer than 1.1 crash

	// direct is read-locked by each command that goes straight to the driver, plain launches aside. Whoever needs
	// those to have returned passes through the write lock.
	direct sync.RWMutex

	backlog  backlog
	failures failures
	watched  atomic.Int32 // events that the watcher has

	// idle is settled when the driver is known to have no work from this queue, and 0 when it may have some.
	// Each clFinish under way writes a number of its own, which work enqueued meanwhile wipes out.
	idle, finishes atomic.Uint64
	lent           atomic.Bool // others can enqueue through the handle, so it is never known to be idle
}

// NewQueue makes a queue (clCreateCommandQueueWithProperties, or clCreateCommandQueue before OpenCL 2.0).
func (c *Context) NewQueue(o *QueueOptions) (*Queue, error) {
	return create("create queue", c.ref(), contextKind, func() (*Queue, error) { return c.newQueue(orZero(o)) })
}

func (c *Context) newQueue(o QueueOptions) (*Queue, error) {
	d, err := c.member(o.Device)
	if err != nil {
		return nil, err
	}
	var bits abi.CommandQueueProperties
	if o.Profiling || c.profiling {
		bits |= abi.CL_QUEUE_PROFILING_ENABLE
	}
	if o.OutOfOrder {
		bits |= abi.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
		if d.queueProperties&abi.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0 {
			return nil, unsupported("%s has no out-of-order queues", d)
		}
	}
	h, err := c.createQueue(d, bits)
	if err != nil {
		return nil, err
	}
	return c.ownQueue(h, d, bits), nil
}

func (c *Context) createQueue(d *Device, bits abi.CommandQueueProperties) (abi.CommandQueue, error) {
	if d.api < v2_0 {
		return loader.CreateCommandQueue(c.id(), d.id(), bits)
	}
	properties := []abi.QueueProperties{abi.CL_QUEUE_PROPERTIES, abi.QueueProperties(bits), 0}
	return loader.CreateCommandQueueWithProperties(c.id(), d.id(), &properties[0])
}

func (c *Context) ownQueue(h abi.CommandQueue, d *Device, bits abi.CommandQueueProperties) *Queue {
	f := c.family
	s := &queue{
		number:       f.queuesMade.Add(1),
		api:          d.api,
		waitByMarker: d.quirks.Has(quirks.WaitByMarker),
		waitsOnHost:  d.api < v1_2 && d.version >= v1_2,
		outOfOrder:   bits&abi.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
		profiling:    bits&abi.CL_QUEUE_PROFILING_ENABLE != 0,
	}
	s.handle, s.kind = uintptr(h), queueKind
	s.idle.Store(settled)
	s.free = func() {
		passThrough(&s.direct)
		_ = s.finish() // a queue that fails runs nothing more
		f.mu.Lock()
		delete(f.queues, s)
		f.mu.Unlock()
		s.releaseHandle()
	}
	f.mu.Lock()
	f.queues[s] = struct{}{}
	f.mu.Unlock()
	q := &Queue{s: s, device: d}
	q.r.own(c, &s.object)
	return q
}

func (s *queue) id() abi.CommandQueue { return abi.CommandQueue(s.handle) }

// enter reports whether a command can go straight to the driver. If so, the caller then calls leave.
func (s *queue) enter() bool {
	// The first test spares a wait behind the write lock; the second one decides.
	if s.backlog.size.Load() != 0 || s.Released() {
		return false
	}
	s.direct.RLock()
	if s.backlog.size.Load() != 0 || s.Released() {
		s.leave()
		return false
	}
	return true
}

func (s *queue) leave() { s.direct.RUnlock() }

const settled = 1

// noteWork follows each driver call that enqueues, before the command's uses end.
func (s *queue) noteWork() {
	if s.idle.Load() != 0 {
		s.idle.Store(0)
	}
}

func (s *queue) knownIdle() bool { return s.idle.Load() == settled && !s.lent.Load() }

// awaitDriver waits for the commands that the driver has.
func (s *queue) awaitDriver() error {
	if s.waitByMarker {
		return await(func(out *abi.Event) error { return s.mark(0, nil, out) }, nil)
	}
	return loader.Finish(s.id())
}

// blocked takes the result of a blocking call on the queue, and makes sure that its command has ended.
func (s *queue) blocked(err error) error {
	if err == nil && s.waitByMarker {
		return s.awaitDriver()
	}
	return err
}

// finish waits for the driver, and lets go of what the finished commands held.
func (s *queue) finish() error {
	ticket := settled + s.finishes.Add(1)
	s.idle.Store(ticket)
	err := s.awaitDriver()
	if err == nil {
		s.idle.CompareAndSwap(ticket, settled)
	}
	if s.watched.Load() != 0 {
		watcher.pollQueue(s)
	}
	return err
}

func (q *Queue) ref() *ref {
	if q == nil {
		return nil
	}
	return &q.r
}

// Finish waits for every command enqueued so far (clFinish). It returns the failures of commands that had no
// caller to return to, such as a native kernel's error, each once.
func (q *Queue) Finish() error {
	err := q.begin("finish", blocking|afterAll|eventless, nil).submit(nil, func(c *command) error { return c.q.s.finish() })
	if q.ref().context() == nil {
		return err
	}
	if failed := q.s.failures.take(); failed != nil {
		return errors.Join(failed, err)
	}
	return err
}

// Flush hands the commands enqueued so far to the device without waiting for them (clFlush). Waiting for an
// event, or making another queue wait for it, flushes by itself.
func (q *Queue) Flush() error {
	return wrap("flush", q.ref().with(queueKind, func(uintptr) error { return loader.Flush(q.s.id()) }))
}

// Context returns the queue's context.
func (q *Queue) Context() *Context { return q.ref().context() }

// Device returns the queue's device.
func (q *Queue) Device() *Device { return orZero(q).device }

// Handle lends the raw handle, which is valid while q is reachable and not released. Commands behind an unset
// user event or a native kernel are not in the driver's queue yet; [Queue.RunRaw] keeps their order.
func (q *Queue) Handle() abi.CommandQueue {
	h := q.ref().lend()
	if h != 0 {
		q.s.lent.Store(true)
	}
	return abi.CommandQueue(h)
}

// Release releases the queue (clReleaseCommandQueue), after waiting for the commands that the device already
// has. If some still wait for a user event or a native kernel, it returns at once, and they run in their time.
func (q *Queue) Release() { q.ref().release() }

package clx

import (
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// An eventSlot is what an Event points to, and plays the part of a ref. It is recycled with its event.
type eventSlot struct {
	e   *event
	ctx *Context
}

// event is the object of an Event. Its methods need a use. Its lock is never held across a driver call.
type event struct {
	object
	slot        *eventSlot // set by Release, so that the last use can recycle it
	op          string
	queue       *queue   // nil for a user event or an imported one
	hostProfile *Profile // of a native kernel
	pinner      runtime.Pinner
	host        *hostSlice // which it is using while pinned, if not nil

	mu sync.Mutex // guards the handle and what follows
	progress
}

type progress struct {
	status     EventStatus
	failure    *failure
	given      bool // the driver can wait for the handle
	flushed    bool
	pinned     bool
	ended      chan struct{} // made on demand
	signalled  bool          // ended is closed, which a callback can do before the status is known
	listeners  []listener
	dependents []func(*failure)
	watch      *watch
	proxy      abi.Event // a user event that follows this one, for Handle
}

type listener struct {
	at EventStatus
	f  func(*failure) // must not block
}

var eventSlots sync.Pool

// newEvent returns a queued event with a use for the caller, who is using c.
func (c *Context) newEvent(op string, q *queue) *eventSlot {
	s, _ := eventSlots.Get().(*eventSlot)
	if s == nil {
		e := new(event)
		e.kind, e.onRelease, e.free = eventKind, e.abandon, e.recycle
		s = &eventSlot{e: e}
		runtime.AddCleanup(s, (*object).release, &e.object)
	}
	s.ctx, s.e.op, s.e.queue = c, op, q
	s.e.Renew()
	c.family.add(&s.e.object)
	return s
}

// event returns the Event for a slot that the caller is using, or the zero Event for nil.
func (s *eventSlot) event() Event {
	if s == nil {
		return Event{}
	}
	return Event{s, s.e.Generation()}
}

func (e *event) recycle() {
	e.releaseHandle()
	e.mu.Lock() // against a late callback
	proxy, slot := e.proxy, e.slot
	e.progress, e.handle = progress{}, 0
	e.mu.Unlock()
	if proxy != 0 {
		_ = loader.ReleaseEvent(proxy)
	}
	e.slot, e.queue, e.hostProfile, e.family = nil, nil, nil, nil
	if slot != nil {
		slot.ctx = nil
		eventSlots.Put(slot)
	}
}

// pin keeps the memory at p, which lies in host unless that is nil, until the event ends. No one else has the event yet.
func (e *event) pin(p unsafe.Pointer, host *hostSlice) {
	e.pinner.Pin(p)
	if e.pinned, e.host = true, host; host != nil {
		host.o.Hold()
	}
}

func (e *event) driverHandle() abi.Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	return abi.Event(e.handle)
}

// isGiven is false for an imported user event too: a wait for that inside the driver could keep out its setter.
func (e *event) isGiven() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.given
}

func (e *event) failed() *failure {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.failure
}

// result returns the event's error, or else that of asking for it.
func (e *event) result(asking error) error {
	if f := e.failed(); f != nil {
		return f.report()
	}
	return wrap("wait", asking)
}

// forWaitList returns the handle that the driver should wait for, if any, and whether that will do.
func (e *event) forWaitList() (h abi.Event, ready bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.status >= Complete {
		ready = e.failure == nil
	} else {
		ready = e.given
	}
	if e.given {
		h = abi.Event(e.handle)
	}
	return h, ready
}

// whenUsable calls f once the driver can wait for the event, or it has ended.
func (e *event) whenUsable(f func(*failure)) {
	e.mu.Lock()
	now, why := e.given || e.status >= Complete, e.failure
	if !now {
		e.dependents = append(e.dependents, f)
	}
	e.mu.Unlock()
	if now {
		f(why)
	} else {
		e.startWatch() // of an imported user event
	}
}

// maxWatched is how many asynchronous transfers a queue has in flight before the next one waits.
const maxWatched = 4096

// give records that the driver has the command.
func (e *event) give(h abi.Event) {
	e.mu.Lock()
	e.handle, e.given = uintptr(h), true
	dependents, pinned := e.dependents, e.pinned
	e.dependents = nil
	wanted := pinned || e.ended != nil || len(e.listeners) > 0
	e.mu.Unlock()
	for _, f := range dependents {
		f(nil)
	}
	if pinned && e.queue.watched.Load() >= maxWatched && e.settle() == nil {
		watcher.pollQueue(e.queue)
	} else if wanted {
		e.startWatch()
	}
}

// advance records a status short of the end.
func (e *event) advance(status EventStatus) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.status = max(e.status, status)
	e.notify()
}

// notify calls the listeners whose status has come. The lock is held.
func (e *event) notify() {
	var waiting []listener
	for _, l := range e.listeners {
		if l.at <= e.status {
			l.f(e.failure)
		} else {
			waiting = append(waiting, l)
		}
	}
	e.listeners = waiting
}

// signal closes the channel. The lock is held.
func (e *event) signal() {
	if !e.signalled && e.ended != nil {
		close(e.ended)
	}
	e.signalled = true
}

// end records the event's end, and reports whether this call was the first to.
func (e *event) end(why *failure) bool {
	e.mu.Lock()
	if e.status >= Complete {
		e.mu.Unlock()
		return false
	}
	if e.status, e.failure = Complete, why; why != nil {
		e.status = Failed
		if e.given && e.queue != nil { // before anyone can see the end and call Finish
			e.queue.failures.add(why)
		}
	}
	if e.pinned {
		e.pinner.Unpin()
	}
	e.signal()
	e.notify()
	dependents, w, proxy, host := e.dependents, e.watch, e.proxy, e.host
	e.dependents, e.watch, e.host = nil, nil, nil
	e.mu.Unlock()
	if host != nil {
		host.o.done()
	}
	for _, f := range dependents {
		f(why)
	}
	if proxy != 0 {
		endProxy(proxy, why)
	}
	if w != nil {
		w.stop()
	}
	return true
}

func (e *event) listen(at EventStatus, f func(*failure)) {
	e.mu.Lock()
	e.listeners = append(e.listeners, listener{at, f})
	e.notify()
	w := e.watch
	e.mu.Unlock()
	if w == nil {
		e.startWatch()
		return
	}
	if at < Complete {
		w.askForHint(at)
	}
	e.poll() // the watcher may have had its hint, and seen no hurry
}

func (e *event) channel() chan struct{} {
	e.mu.Lock()
	if e.signalled {
		e.mu.Unlock()
		return closed
	}
	if e.ended == nil {
		e.ended = make(chan struct{})
	}
	ended := e.ended
	e.mu.Unlock()
	e.startWatch()
	return ended
}

// flush makes sure that the command starts. After an error the watcher tries again.
func (e *event) flush() {
	e.mu.Lock()
	first := !e.flushed
	e.flushed = true
	e.mu.Unlock()
	if q := e.queue; first && q != nil && q.Borrow() { // a queue that is gone was finished
		err := loader.Flush(q.id())
		if q.done(); err != nil {
			e.mu.Lock()
			e.flushed = false
			e.mu.Unlock()
			e.startWatch()
		}
	}
}

func executionStatus(h abi.Event) (abi.ExecutionStatus, error) {
	return query[abi.ExecutionStatus](getter(loader.GetEventInfo, h), abi.CL_EVENT_COMMAND_EXECUTION_STATUS)
}

// poll asks the driver how far the command has come, without waiting for it.
func (e *event) poll() EventStatus {
	e.mu.Lock()
	h, known, signalled := abi.Event(e.handle), e.status, e.signalled
	e.mu.Unlock()
	if h == 0 || known >= Complete {
		return known
	}
	e.flush()
	// Only a wait makes the command's writes visible, so one follows even a status of complete.
	if status, err := executionStatus(h); signalled || err != nil || status <= abi.CL_COMPLETE {
		_ = e.settle() // the next poll tries again
	} else {
		e.advance(EventStatus(abi.CL_QUEUED - min(status, abi.CL_QUEUED)))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.status
}

// settle waits inside the driver, and ends the event. It returns an error only if the command is still going.
func (e *event) settle() error {
	e.mu.Lock()
	h, known := abi.Event(e.handle), e.status
	e.mu.Unlock()
	if h == 0 || known >= Complete {
		return nil
	}
	err := loader.WaitForEvents(1, (*abi.Event)(&e.handle)) // which flushes
	if err == nil && e.queue != nil {
		e.end(nil)
		return nil
	}
	// The query knows the cause. For others' user events, drivers differ in which call tells of a failure at all.
	switch status, queryErr := executionStatus(h); {
	case queryErr != nil:
	case status < 0:
		err = abi.Status(status)
	case status > 0 && err != nil && !errors.Is(err, abi.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST):
		return err
	}
	var why *failure
	if err != nil {
		why = asFailure(e.op, err)
	}
	e.end(why)
	return nil
}

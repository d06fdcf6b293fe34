package clx

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/quirks"
)

// A mode says how a command behaves.
type mode uint16

const (
	blocking  mode = 1 << iota // the caller waits for the driver call
	readsBack                  // the caller is about to look at results, so it must hear of earlier failures
	evented                    // it has an event, with or without Record
	eventless                  // the driver call enqueues nothing, and gives no event
	private                    // only a timeline wants its event
	afterAll                   // it follows all earlier commands, also out of order
	marks                      // afterAll, if it has no wait list
	fences                     // later commands follow it, also out of order
	exclusive                  // it is always held, and no direct command overlaps it
	onHost                     // it ends when its call returns, and the driver has no event for it
	cleansUp                   // it may use a released queue that something else keeps
	empty                      // it has no work, so only its wait list and its event matter
)

// A command is one enqueue in the making: the prologue and epilogue that all commands share. A method calls
// begin, adds the objects and checks of its own, and ends with submit. After the first error those do nothing.
type command struct {
	op    string
	mode  mode
	q     *Queue
	err   error
	uses  []*object
	after []*event
	slot  *eventSlot     // of the command's own event, if it has one
	pin   unsafe.Pointer // Go memory that the driver uses until the command ends
	host  *hostSlice     // or the pinned memory, which the command is using
	bytes int            // how many it moves, for a timeline

	// The arguments that every clEnqueue function takes.
	queue abi.CommandQueue
	waits abi.Uint
	wait  *abi.Event
	out   *abi.Event

	waitList []abi.Event
	made     abi.Event // where out points

	transfer transfer // the arguments of a buffer transfer, which are too common to allocate a closure for
	held     held
}

var commands = sync.Pool{New: func() any { return new(command) }}

// begin starts a command on q, which may be nil or released.
func (q *Queue) begin(op string, m mode, opts []Option) *command {
	c := commands.Get().(*command)
	c.op, c.mode, c.q = op, m, q
	if m&cleansUp != 0 && q.s.Borrow() {
		c.uses = append(c.uses, &q.s.object)
	} else if c.err = q.ref().use(queueKind); c.err == nil {
		c.uses = append(c.uses, q.r.o)
	} else {
		return c
	}
	c.queue = q.s.id()
	for i := range opts {
		if opts[i].record != nil {
			c.mode |= evented
		}
		if len(c.after)+len(opts[i].after) > maxWaitList {
			c.check(refuse(abi.CL_INVALID_EVENT_WAIT_LIST, "the wait list is past the limit of %d events", maxWaitList))
			break
		}
		for _, v := range opts[i].after {
			c.waitFor(v)
		}
	}
	if m&marks != 0 && len(c.after) == 0 {
		c.mode |= afterAll
	}
	return c
}

func (c *command) waitFor(v Event) {
	if v.slot == nil {
		return
	}
	e, err := v.use()
	if c.check(err); err == nil {
		c.uses, c.after = append(c.uses, &e.object), append(c.after, e)
		if e.family != c.q.s.family {
			c.check(eventKind.errForeign())
		}
	}
}

// check keeps err if it is the first, and reports whether there is still none.
func (c *command) check(err error) bool {
	if c.err == nil {
		c.err = err
	}
	return c.err == nil
}

// use keeps r, which is expected to be a k, until the driver has the command.
func (c *command) use(r *ref, k *kind) bool {
	if c.err != nil || !c.check(r.useIn(c.q.r.ctx, k)) {
		return false
	}
	c.uses = append(c.uses, r.o)
	return true
}

// hold is use for an object that the caller is using already.
func (c *command) hold(o *object) {
	o.Hold()
	c.uses = append(c.uses, o)
}

// blocks returns the blocking flag of a transfer or a map.
func (c *command) blocks() abi.Bool {
	if c.mode&blocking != 0 {
		return abi.CL_TRUE
	}
	return abi.CL_FALSE
}

// submit makes the driver call, now or when the command's turn comes, so call must own all that it reads. opts
// are those given to begin.
func (c *command) submit(opts []Option, call func(*command) error) error {
	_, err := c.submitAsync(opts, call)
	return err
}

// submitAsync is submit for a command that returns its event.
func (c *command) submitAsync(opts []Option, call func(*command) error) (Event, error) {
	if c.mode&empty != 0 {
		call = (*command).marker
		if c.mode&evented == 0 && len(c.after) == 0 {
			return c.end(opts, nil)
		}
	}
	if c.admit() {
		return c.endDirect(opts, c.run(call))
	}
	return c.postpone(opts, call)
}

// admit reports whether the command can go straight to the driver. If so the caller makes the call and then
// calls endDirect; if not, postpone.
func (c *command) admit() bool {
	if c.err != nil {
		return false
	}
	timeline := c.q.s.family.timeline.Load()
	if c.mode&(eventless|empty) != 0 || !c.q.s.profiling {
		timeline = nil
	}
	if timeline != nil && c.mode&evented == 0 {
		c.mode |= evented | private
	}
	if c.mode&evented != 0 && c.slot == nil {
		c.makeEvent()
	}
	if timeline != nil {
		timeline.follow(c)
	}
	return c.mode&exclusive == 0 && c.fillWaitList() && c.q.s.enter()
}

func (c *command) makeEvent() {
	c.slot, c.out = c.q.r.ctx.newEvent(c.op, c.q.s), &c.made
	if c.pin != nil {
		c.slot.e.pin(c.pin, c.host)
	}
}

// fillWaitList reports whether the driver can be told of every event that the command waits for.
func (c *command) fillWaitList() bool {
	c.waitList = c.waitList[:0]
	for _, e := range c.after {
		h, ready := e.forWaitList()
		if !ready {
			return false
		}
		if h != 0 {
			if e.queue != c.q.s {
				if e.flush(); c.q.device.quirks.Has(quirks.AwaitOtherQueues) {
					_ = e.settle() // the driver sees how it ended
				}
			}
			c.waitList = append(c.waitList, h)
		}
	}
	if c.waits = abi.Uint(len(c.waitList)); c.waits > 0 {
		c.wait = &c.waitList[0]
	}
	return true
}

func (c *command) run(call func(*command) error) error {
	if c.mode&readsBack != 0 && !c.q.s.outOfOrder {
		if c.q.s.watched.Load() != 0 { // a transfer may be failing on the device
			watcher.settleQueue(c.q.s)
		}
		if err := c.q.s.failures.unheard(); err != nil {
			return err
		}
	}
	err := call(c)
	if err != nil && c.mode&(exclusive|eventless) == 0 { // a user's func must not run twice
		err = reclaiming(err, func() error { return call(c) })
	}
	if c.mode&eventless == 0 {
		c.q.s.noteWork()
	}
	if c.mode&(blocking|eventless|onHost) == blocking {
		err = c.q.s.blocked(err)
		runtime.KeepAlive(call) // and so the memory that the driver reads or writes
	}
	return err
}

func (c *command) endDirect(opts []Option, err error) (Event, error) {
	c.q.s.leave()
	c.announce(err)
	return c.end(opts, err)
}

// announce tells the command's event how the driver call went.
func (c *command) announce(err error) {
	switch {
	case c.slot == nil:
	case err != nil:
		if c.made != 0 { // by an earlier call of a command that makes several
			_ = eventKind.release(uintptr(c.made))
		}
		c.slot.e.end(asFailure(c.op, err))
	case c.mode&onHost != 0:
		c.slot.e.end(nil)
	default:
		c.slot.e.give(c.made)
	}
}

// end closes a command that the caller has seen through, and returns it to the pool.
func (c *command) end(opts []Option, err error) (Event, error) {
	var v Event
	if !c.check(err) {
		err = wrap(c.op, c.err)
		c.slot.event().Release()
	} else {
		v = c.publish(opts)
	}
	c.letGo()
	clear(c.after)
	*c = command{uses: c.uses[:0], after: c.after[:0], waitList: c.waitList[:0]}
	commands.Put(c)
	return v, err
}

func (c *command) publish(opts []Option) Event {
	v := c.slot.event()
	if c.mode&private != 0 {
		v.Release()
	}
	for i := range opts {
		if opts[i].record != nil {
			*opts[i].record = v
		}
	}
	return v
}

// letGo ends the command's uses, the queue's last.
func (c *command) letGo() {
	if c.slot != nil {
		c.slot.e.done()
	}
	for i := len(c.uses) - 1; i >= 0; i-- {
		c.uses[i].done()
		c.uses[i] = nil
	}
}

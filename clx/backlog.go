package clx

import (
	"sync/atomic"

	"github.com/opencl/opencl/loader"
)

// A backlog holds the commands of a queue that the driver has not been given: those that wait for a user event
// or a native kernel, and those behind them.
//
// The driver therefore never sees an unset or failed user event. Each driver mishandles those in its own way,
// and the specification forbids releasing anything while one is waited for.
type backlog struct {
	size atomic.Int32

	// These, and every held, are guarded by the family's schedule lock.
	commands map[*command]struct{} // kept for an out-of-order queue only
	fence    *command              // the last one that later commands must follow
	hosts    map[string]struct{}   // the goroutines in users' funcs that are commands of this queue
}

// held is a command's place in a backlog.
type held struct {
	call      func(*command) error
	turn      chan *failure // wakes the caller of a blocking command
	events    int           // how many events the driver cannot wait for yet
	earlier   int           // how many commands it still has to follow
	followers []*command
	started   bool // it is being run, or cancelled
	concluded bool
}

// postpone puts a command that admit turned down in the backlog, or returns its error.
func (c *command) postpone(opts []Option, call func(*command) error) (Event, error) {
	if c.err == nil && c.mode&blocking != 0 && (c.mode&afterAll != 0 || !c.q.s.outOfOrder) {
		if !c.check(c.q.s.reentered()) {
			c.announce(c.err)
		}
	}
	if c.err != nil {
		return c.end(opts, nil)
	}
	c.held.call = call
	if c.mode&blocking == 0 {
		v := c.publish(opts)
		c.join()
		return v, nil
	}

	// A held command never returns to the pool: events that it no longer waits for still point to it.
	c.held.turn = make(chan *failure, 1)
	c.join()
	err := c.execute(<-c.held.turn)
	var v Event
	if err == nil {
		v = c.publish(opts)
	} else {
		c.slot.event().Release()
		err = asFailure(c.op, err).report()
	}
	c.conclude()
	return v, err
}

func (c *command) join() {
	s, after := c.q.s, c.after
	b := &s.backlog
	follow := func(earlier *command) {
		earlier.held.followers = append(earlier.held.followers, c)
		c.held.earlier++
	}
	s.family.schedule.Lock()
	b.size.Add(1)
	if b.fence != nil {
		follow(b.fence)
	}
	if !s.outOfOrder || c.mode&fences != 0 {
		b.fence = c
	}
	if s.outOfOrder {
		if c.mode&afterAll != 0 {
			for earlier := range b.commands {
				follow(earlier)
			}
		}
		if b.commands == nil {
			b.commands = map[*command]struct{}{}
		}
		b.commands[c] = struct{}{}
	}
	c.held.events = len(after) + 1
	s.family.schedule.Unlock()

	for _, e := range after {
		e.Hold() // once one event has failed, the command can let go of the rest at any time
	}
	for _, e := range after {
		e.whenUsable(c.eventUsable)
		e.done()
	}
	c.eventUsable(nil)
}

// eventUsable counts off one event of the wait list. A failure cancels the command at once, out of turn.
func (c *command) eventUsable(cause *failure) {
	lock := &c.q.s.family.schedule
	lock.Lock()
	defer lock.Unlock()
	if cause != nil {
		c.start(cause)
		return
	}
	c.held.events--
	c.advance()
}

// advance starts a command whose turn has come, or takes a concluded one out of the backlog.
func (c *command) advance() {
	h, b := &c.held, &c.q.s.backlog
	switch {
	case h.earlier > 0:
	case h.concluded:
		delete(b.commands, c)
		if b.fence == c {
			b.fence = nil
		}
		b.size.Add(-1)
		followers := h.followers
		h.concluded, h.followers = false, nil
		for _, next := range followers {
			next.held.earlier--
			next.advance()
		}
	case h.events == 0:
		c.start(nil)
	}
}

func (c *command) start(cause *failure) {
	if c.held.started {
		return
	}
	c.held.started = true
	if c.held.turn != nil {
		c.held.turn <- cause
		return
	}
	go func() {
		_ = c.execute(cause) // kept for Finish
		c.conclude()
	}()
}

// execute makes the driver call, unless an event that the command waited for has failed.
func (c *command) execute(cause *failure) (err error) {
	s := c.q.s
	if cause == nil && !c.fillWaitList() {
		for _, e := range c.after {
			if f := e.failed(); f != nil {
				cause = f
			}
		}
	}
	if cause != nil {
		err = cause.inherit(c.op)
	} else {
		if c.mode&exclusive != 0 {
			passThrough(&s.direct)
			s.awaitLaunches()
		}
		if err = c.run(c.held.call); err != nil {
			err = asFailure(c.op, err)
		}
		// The caller may have flushed long ago. An error here comes again to whoever waits.
		_ = loader.Flush(c.queue)
	}
	if err != nil && c.mode&blocking == 0 {
		s.failures.add(asFailure(c.op, err))
	}
	c.announce(err)
	return err
}

func (c *command) conclude() {
	c.letGo()
	c.slot, c.pin, c.transfer, c.held.call = nil, nil, transfer{}, nil
	lock := &c.q.s.family.schedule
	lock.Lock()
	defer lock.Unlock()
	c.held.concluded = true
	c.advance()
}

package clx

import (
	"context"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// An Event stands for a command, or for a [UserEvent]. It is a small value; copies stand for the same event.
// The zero Event is complete. Releasing an event is optional, and makes recording the next one free of
// allocation.
type Event struct {
	slot *eventSlot
	gen  uint32
}

// An EventStatus says how far a command has come.
type EventStatus int

// A command passes through these in order, and ends as Complete or Failed.
const (
	Queued    EventStatus = iota // the device does not have it yet
	Submitted                    // the device has it; also an unset user event
	Running
	Complete
	Failed
)

// String returns the status in lower case.
func (s EventStatus) String() string {
	if s < Queued || s > Failed {
		return "EventStatus(" + strconv.Itoa(int(s)) + ")"
	}
	return [...]string{"queued", "submitted", "running", "complete", "failed"}[s]
}

// use starts a use of an Event that is not zero.
func (e Event) use() (*event, error) {
	state := e.slot.e
	if state == nil {
		return nil, eventKind.errNil()
	}
	if !state.UseIn(e.gen) {
		return nil, eventKind.errReleased()
	}
	runtime.KeepAlive(e.slot)
	return state, nil
}

// with calls f during a use. For the zero Event it does nothing.
func (e Event) with(op string, f func(*event) error) error {
	if e.slot == nil {
		return nil
	}
	state, err := e.use()
	if err != nil {
		return wrap(op, err)
	}
	defer state.done()
	return f(state)
}

// blockers counts the goroutines that wait inside the driver. That is the quickest way to wake, but each takes
// a thread.
var (
	blockers    atomic.Int32
	maxBlockers = int32(runtime.NumCPU() + 4)
)

// Wait waits for the command to end (clWaitForEvents) and returns its error. If ctx is done first it returns
// an error that wraps ctx's, and the command goes on.
func (e Event) Wait(ctx context.Context) error {
	if ctx == nil {
		return wrap("wait", errNilContext)
	}
	return e.with("wait", func(e *event) error { return e.wait(ctx) })
}

func (e *event) wait(ctx context.Context) error {
	if ctx.Done() == nil && e.isGiven() {
		if blockers.Add(1) <= maxBlockers {
			defer blockers.Add(-1)
			return e.result(e.settle())
		}
		blockers.Add(-1)
	}
	if e.poll() >= Complete {
		return e.result(nil)
	}
	if e.queue != nil && !e.queue.outOfOrder && e.driverHandle() == 0 {
		if err := e.queue.reentered(); err != nil {
			return wrap("wait", err)
		}
	}
	select {
	case <-e.channel():
		return e.result(e.settle())
	case <-ctx.Done():
		return wrap("wait", ctx.Err())
	}
}

var errNilContext = invalid("the context.Context is nil")

// WaitAll waits for all the events, which may be of different contexts, and returns the error of the first in
// the list that has one. It returns early only when ctx is done.
func WaitAll(ctx context.Context, events ...Event) error {
	var first error
	for _, e := range events {
		if err := e.Wait(ctx); first == nil {
			first = err
		}
	}
	return first
}

var closed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// Done returns a channel that is closed when the command has ended, well or not. Waiting on it takes no thread.
// For a released event it is closed already, and Err says so.
func (e Event) Done() <-chan struct{} {
	done := closed
	_ = e.with("", func(e *event) error {
		done = e.channel()
		return nil
	})
	return done
}

// Err returns the error of a command that has failed, and nil for one that is complete or has not ended.
func (e Event) Err() error {
	return e.with("event", func(e *event) error {
		e.poll()
		return e.result(nil)
	})
}

// Status returns how far the command has come. A released event counts as Failed.
func (e Event) Status() EventStatus {
	status := Complete
	if e.with("", func(e *event) error { status = e.poll(); return nil }) != nil {
		return Failed
	}
	return status
}

// Notify calls f once the command has reached the status at, which is Submitted, Running or Complete, or has
// failed (clSetEventCallback). f receives the error if it has failed, and runs on a goroutine of its own, so
// it may block and may call anything. Funcs run in no particular order, and also after the event's release.
// A panic in f goes to [ContextOptions].OnError.
func (e Event) Notify(at EventStatus, f func(error)) error {
	const op = "notify"
	switch {
	case f == nil:
		return wrap(op, errNilFunc)
	case at < Submitted || at > Complete:
		return wrap(op, invalid("the status is %v, but must be submitted, running or complete", at))
	case e.slot == nil:
		spawn(nil, op, func() { f(nil) })
	}
	return e.with(op, func(state *event) error {
		onError := e.slot.ctx.onError
		state.listen(at, func(why *failure) { spawn(onError, op, func() { f(why.report()) }) })
		return nil
	})
}

var errNilFunc = invalid("the func is nil")

// A Profile holds the times of a command on the device's clock, whose zero is arbitrary.
type Profile struct {
	Queued, Submitted, Started, Ended time.Duration
}

// Duration returns how long the command ran.
func (p Profile) Duration() time.Duration { return p.Ended - p.Started }

// Profile returns the times of a complete command of a queue with Profiling (clGetEventProfilingInfo).
func (e Event) Profile() (p Profile, err error) {
	const op = "profile"
	if e.slot == nil {
		return p, wrap(op, abi.CL_PROFILING_INFO_NOT_AVAILABLE)
	}
	err = e.with(op, func(e *event) error {
		p, err = e.profile()
		return wrap(op, err)
	})
	return p, err
}

func (e *event) profile() (Profile, error) {
	switch {
	case e.poll() != Complete || e.queue != nil && !e.queue.profiling:
		return Profile{}, abi.CL_PROFILING_INFO_NOT_AVAILABLE
	case e.hostProfile != nil:
		return *e.hostProfile, nil
	}
	return profileOf(e.driverHandle())
}

func profileOf(h abi.Event) (p Profile, err error) {
	if h == 0 {
		return p, abi.CL_PROFILING_INFO_NOT_AVAILABLE
	}
	r := reader[abi.ProfilingInfo]{get: getter(loader.GetEventProfilingInfo, h)}
	read(&r, abi.CL_PROFILING_COMMAND_QUEUED, &p.Queued)
	read(&r, abi.CL_PROFILING_COMMAND_SUBMIT, &p.Submitted)
	read(&r, abi.CL_PROFILING_COMMAND_START, &p.Started)
	read(&r, abi.CL_PROFILING_COMMAND_END, &p.Ended)
	return p, r.err
}

// Context returns the event's context, or nil for a zero or released event.
func (e Event) Context() (c *Context) {
	_ = e.with("", func(*event) error { c = e.slot.ctx; return nil })
	return c
}

// Release releases the event (clReleaseEvent), for every copy of it. The command goes on, and so do waits that
// have begun.
func (e Event) Release() {
	_ = e.with("", func(state *event) error {
		if state.releaseInUse() {
			state.slot = e.slot
		}
		return nil
	})
}

package clx

import (
	"bytes"
	"runtime"
	"time"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// Native kernels, staged transfers and RunRaw are commands whose body runs on the host.

// awaitTurn waits until the device has run what the command follows. On a queue with profiling it returns the
// times of that moment.
func (c *command) awaitTurn() (profile *Profile, err error) {
	err = await(func(out *abi.Event) error { return c.q.s.mark(c.waits, c.wait, out) }, func(h abi.Event) (err error) {
		if c.q.s.profiling {
			profile = new(Profile)
			*profile, err = profileOf(h)
		}
		return err
	})
	return profile, err
}

// runOnHost runs the body of a command that is onHost, after awaitTurn has returned profile.
func (c *command) runOnHost(profile *Profile, body func() error) error {
	if c.slot == nil {
		return body()
	}
	c.slot.e.advance(Running)
	began := time.Now()
	err := body()
	if profile != nil {
		profile.Started, profile.Ended = profile.Ended, profile.Ended+time.Since(began)
		c.slot.e.hostProfile = profile
	}
	return err
}

// await enqueues one driver command, waits for it, and then calls ended with its event, if ended is not nil.
func await(enqueue func(out *abi.Event) error, ended func(abi.Event) error) error {
	a := abi.AcquireArena()
	defer a.Release()
	h := &abi.Make[abi.Event](a, 1)[0]
	if err := enqueue(h); err != nil {
		return err
	}
	defer loader.ReleaseEvent(*h)
	if err := loader.WaitForEvents(1, h); err != nil || ended == nil {
		return err
	}
	return ended(*h)
}

// host runs a user's func as a command of the queue, on a goroutine that it can end without harm.
func (s *queue) host(f func() error) error {
	result := make(chan error)
	go func() {
		id, b, lock := goroutineID(), &s.backlog, &s.family.schedule
		lock.Lock()
		if b.hosts == nil {
			b.hosts = map[string]struct{}{}
		}
		b.hosts[id] = struct{}{}
		lock.Unlock()
		protect(f, func(err error) {
			lock.Lock()
			delete(b.hosts, id)
			lock.Unlock()
			result <- err
		})
	}()
	return <-result
}

// reentered returns an error if the caller is a func that host is running, and so must not wait for the queue.
func (s *queue) reentered() error {
	s.family.schedule.Lock()
	defer s.family.schedule.Unlock()
	if len(s.backlog.hosts) > 0 {
		if _, ok := s.backlog.hosts[goroutineID()]; ok {
			return refuse(abi.CL_INVALID_OPERATION, "a func that runs as a command of this queue would wait for itself; use another queue")
		}
	}
	return nil
}

// goroutineID returns "goroutine 7", the start of a stack trace. Go has no other way to tell goroutines apart.
func goroutineID() string {
	buf := make([]byte, 32)
	id, _, _ := bytes.Cut(buf[:runtime.Stack(buf, false)], []byte(" ["))
	return string(id)
}

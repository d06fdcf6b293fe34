package clx

import (
	"sync"
	"time"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/loader"
)

// A watch has a use of an event that nobody waits for inside the driver, until the event ends.
//
// The driver's callback is only a hint: it can be missing, refused or wrong about the status. A timer polls
// whatever is being watched, and stops when nothing is.
type watch struct {
	e      *event
	queue  *queue
	began  time.Time
	hinted bool                 // a callback is registered for the end; guarded by the watcher's lock
	hints  []callbacks.Callback // guarded by the event's lock
}

// How long the timer leaves an event alone: an eighth of its age, within these bounds.
const (
	pollMin, pollMax             = 50 * time.Microsecond, 5 * time.Millisecond
	hintedPollMin, hintedPollMax = 10 * time.Millisecond, 100 * time.Millisecond
)

type watchSet struct {
	mu      sync.Mutex
	all     map[*watch]struct{}
	urgent  []*watch // hinted at, and with more to do than wake a waiter
	reaping bool
	timer   *time.Timer
	due     time.Time // zero while the timer is stopped
}

var watcher = watchSet{all: map[*watch]struct{}{}}

// startWatch makes sure that the event ends by itself, if the driver knows it.
func (e *event) startWatch() {
	e.mu.Lock()
	if e.handle == 0 || e.watch != nil || e.status >= Complete {
		e.mu.Unlock()
		return
	}
	w := &watch{e: e, queue: e.queue, began: time.Now()}
	e.Hold()
	e.watch = w
	var early [Complete]bool
	for _, l := range e.listeners {
		if l.at < Complete {
			early[l.at] = true
		}
	}
	watcher.add(w)
	e.mu.Unlock()

	e.flush()
	for at, wanted := range early {
		if wanted {
			w.askForHint(EventStatus(at))
		}
	}
	hinted := w.askForHint(Complete)
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	if _, pending := watcher.all[w]; pending {
		w.hinted = hinted
		watcher.arm(w.began, w.patience(w.began))
	}
}

// askForHint registers a callback, and reports whether it could. The caller is using the event.
func (w *watch) askForHint(at EventStatus) bool {
	// Until package initialisation ends, a callback would block the driver's thread.
	if !callbacks.Ready() {
		return false
	}
	e := w.e
	hint := callbacks.Event(func(abi.Event, abi.ExecutionStatus) { w.hint(at) })
	e.mu.Lock()
	h, watched := abi.Event(e.handle), e.watch == w
	if watched {
		w.hints = append(w.hints, hint)
	}
	e.mu.Unlock()
	if watched && loader.SetEventCallback(h, abi.CL_QUEUED-abi.Int(at), hint.Func, hint.Data) == nil {
		return true
	}
	hint.Drop()
	return false
}

// hint runs on the driver's thread, where an OpenCL call could deadlock.
func (w *watch) hint(at EventStatus) {
	e := w.e
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.watch != w {
		return
	}
	if at == Complete {
		e.signal()
	}
	if e.pinned || len(e.listeners) > 0 || len(e.dependents) > 0 {
		watcher.hurry(w)
	}
}

func (w *watch) poll() { w.with(func(e *event) { e.poll() }) }

// with calls f during a use of the event, unless that has ended.
func (w *watch) with(f func(*event)) {
	if e := w.e; e.Borrow() {
		e.mu.Lock()
		watched := e.watch == w // else the event has ended, and may be another by now
		e.mu.Unlock()
		if watched {
			f(e)
		}
		e.done()
	}
}

func (w *watch) stop() {
	for _, hint := range w.hints {
		hint.Drop()
	}
	watcher.mu.Lock()
	delete(watcher.all, w)
	watcher.mu.Unlock()
	if w.queue != nil {
		w.queue.watched.Add(-1)
	}
	w.e.done()
}

func (w *watch) patience(now time.Time) time.Duration {
	wait := now.Sub(w.began) / 8
	if w.hinted {
		return min(max(wait, hintedPollMin), hintedPollMax)
	}
	return min(max(wait, pollMin), pollMax)
}

func (s *watchSet) add(w *watch) {
	if w.queue != nil {
		w.queue.watched.Add(1)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all[w] = struct{}{}
}

// arm makes the timer fire no later than wait after now. The lock is held.
func (s *watchSet) arm(now time.Time, wait time.Duration) {
	due := now.Add(wait)
	if !s.due.IsZero() && !due.Before(s.due) {
		return
	}
	if s.due = due; s.timer == nil {
		s.timer = time.AfterFunc(wait, s.tick)
	} else {
		s.timer.Reset(wait)
	}
}

func (s *watchSet) tick() {
	began := time.Now()
	s.pollQueue(nil)
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.due = (time.Time{}); len(s.all) == 0 {
		return
	}
	wait := hintedPollMax
	for w := range s.all {
		wait = min(wait, w.patience(now))
	}
	// Polling gets at most a fifth of a core, however many events there are.
	s.arm(now, max(wait, min(4*now.Sub(began), hintedPollMax)))
}

// pollQueue polls the watched events of q, or all for nil.
func (s *watchSet) pollQueue(q *queue) {
	for _, w := range s.of(q) {
		w.poll()
	}
}

// settleQueue waits for the watched events of q.
func (s *watchSet) settleQueue(q *queue) {
	for _, w := range s.of(q) {
		w.with(func(e *event) { _ = e.settle() }) // the watcher tries again
	}
}

func (s *watchSet) of(q *queue) (list []*watch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for w := range s.all {
		if q == nil || w.queue == q {
			list = append(list, w)
		}
	}
	return list
}

// hurry has w polled now, by a goroutine that all hints share so that a burst of them takes one thread.
func (s *watchSet) hurry(w *watch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.urgent = append(s.urgent, w); !s.reaping {
		s.reaping = true
		go s.reap()
	}
}

func (s *watchSet) reap() {
	for {
		s.mu.Lock()
		list := s.urgent
		s.urgent, s.reaping = nil, list != nil
		s.mu.Unlock()
		if list == nil {
			return
		}
		for _, w := range list {
			w.poll()
		}
	}
}

// Package census records where live objects were made, for the object profile and for tests that look for leaks.
package census

import (
	"fmt"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
)

var (
	profile = pprof.NewProfile("clx.objects")
	askers  atomic.Int32 // the profile, if it is on, and each Tracker

	mu        sync.Mutex
	profiling bool
	trackers  = map[uintptr]*Tracker{}
)

// SetProfiling says whether objects enter the profile.
func SetProfiling(on bool) {
	mu.Lock()
	defer mu.Unlock()
	if on && !profiling {
		askers.Add(1)
	} else if !on && profiling {
		askers.Add(-1)
	}
	profiling = on
}

// On reports whether anyone wants to hear of new objects.
func On() bool { return askers.Load() != 0 }

// A Record is one object.
type Record struct {
	Kind     string
	stack    []uintptr
	released atomic.Bool // by a call, not by the collector
}

// Add records an object of the context owner, made skip frames above the caller.
func Add(owner uintptr, kind string, skip int) *Record {
	r := &Record{Kind: kind}
	mu.Lock()
	defer mu.Unlock()
	if profiling {
		profile.Add(r, skip+2)
	}
	if t := trackers[owner]; t != nil {
		r.stack = make([]uintptr, 48)
		r.stack = r.stack[:runtime.Callers(skip+2, r.stack)]
		t.add(r)
	}
	return r
}

// End takes the object out of the profile. One that the collector had to release remains a leak.
func (r *Record) End(collected bool) {
	profile.Remove(r)
	r.released.Store(!collected)
}

// Stack returns the calls that made a tracked object, innermost first, as a stack trace prints them.
func (r *Record) Stack() string {
	var b strings.Builder
	for frames, more := runtime.CallersFrames(r.stack), len(r.stack) > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		fmt.Fprintf(&b, "%s\n\t%s:%d\n", f.Function, f.File, f.Line)
	}
	return b.String()
}

// A Tracker follows the objects of one context.
type Tracker struct {
	owner   uintptr
	records []*Record
	kept    []func()
}

// Track starts following the objects that are made from now on in the context owner.
func Track(owner uintptr) *Tracker {
	mu.Lock()
	defer mu.Unlock()
	t := &Tracker{owner: owner}
	trackers[owner] = t
	askers.Add(1)
	return t
}

func (t *Tracker) add(r *Record) {
	if len(t.records) == cap(t.records) {
		t.prune()
	}
	t.records = append(t.records, r)
}

// prune leaves room for as many records again, so that adding takes constant time on average.
func (t *Tracker) prune() {
	var live []*Record
	for _, r := range t.records {
		if !r.released.Load() {
			live = append(live, r)
		}
	}
	t.records = append(make([]*Record, 0, 2*len(live)+16), live...)
}

// Stop returns the objects that no call has released, oldest first.
func (t *Tracker) Stop() []*Record {
	t.releaseKept()
	mu.Lock()
	defer mu.Unlock()
	if trackers[t.owner] == t { // a driver can reuse the handle of a released context
		delete(trackers, t.owner)
	}
	askers.Add(-1)
	t.prune()
	return t.records
}

package clx

import (
	"sync"
	"sync/atomic"

	"github.com/opencl/opencl/loader"
)

// A family is a context's object and those made from it. Each member has a use of the context.
type family struct {
	object
	mu     sync.Mutex
	newest *object
	queues map[*queue]struct{} // those that may have work in flight

	schedule sync.Mutex // guards the held commands of all queues

	queuesMade atomic.Int32
	counters   counters
	stage      stage
	timeline   atomic.Pointer[Timeline]
}

// add makes o a member. The caller has a use of the context.
func (f *family) add(o *object) {
	f.Hold()
	o.family = f
	f.mu.Lock()
	if o.prev, o.next = f.newest, nil; o.prev != nil {
		o.prev.next = o
	}
	f.newest = o
	f.mu.Unlock()
	if f.Released() { // releaseMembers may have missed o
		o.release()
	}
}

func (f *family) remove(o *object) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if o.prev != nil {
		o.prev.next = o.next
	}
	if o.next != nil {
		o.next.prev = o.prev
	} else {
		f.newest = o.prev
	}
	o.prev, o.next = nil, nil
}

// find returns the newest member that matches, or nil.
func (f *family) find(matches func(*object) bool) *object {
	f.mu.Lock()
	defer f.mu.Unlock()
	o := f.newest
	for o != nil && !matches(o) {
		o = o.prev
	}
	return o
}

// releaseMembers releases every member, newest first. All are marked before any is destroyed, because
// destroying a queue waits for the device.
func (f *family) releaseMembers() {
	var members []*object
	f.mu.Lock()
	for o := f.newest; o != nil; o = o.prev {
		if o.Use() {
			members = append(members, o)
		}
	}
	f.mu.Unlock()
	for _, o := range members {
		o.releaseInUse()
	}
	for _, o := range members {
		o.done()
	}
}

// drain waits for every command that the driver has been given in this context. Memory that kernels can reach
// without the driver's knowledge is freed only after it.
func (f *family) drain() {
	f.eachQueue(func(q *queue) { _ = q.awaitDriver() }) // a queue that fails runs nothing more
}

// eachQueue calls do for each queue that may have work in the driver, keeping its handle valid meanwhile.
func (f *family) eachQueue(do func(*queue)) {
	var queues []*queue
	f.mu.Lock()
	for q := range f.queues {
		if !q.knownIdle() && loader.RetainCommandQueue(q.id()) == nil {
			queues = append(queues, q)
		}
	}
	f.mu.Unlock()
	for _, q := range queues {
		do(q)
		_ = loader.ReleaseCommandQueue(q.id())
	}
}

package clx

import (
	"sync"
	"time"
)

// forgotten lists the objects that the collector has found, for one goroutine to release. A goroutine for each
// would take a thread each, or, if they took turns, fall behind a program that keeps the scheduler busy.
var forgotten struct {
	sync.Mutex
	list    []*object
	working bool
}

// releaseForgotten is the cleanup of a ref. It only hands over: releasing can wait for the device, and other
// cleanups must not.
func releaseForgotten(o *object) {
	if o.Released() {
		return
	}
	o.forgotten.Store(true)
	o.family.account(collected, 1)
	releasing.Add(1)
	if o.kind == queueKind || o.kind == contextKind { // these wait for all their commands
		go releaseAll([]*object{o})
		return
	}
	forgotten.Lock()
	defer forgotten.Unlock()
	if forgotten.list = append(forgotten.list, o); !forgotten.working {
		forgotten.working = true
		go drainForgotten()
	}
}

// awaitForgotten holds up an allocation while many forgotten objects wait for their release, so that goroutines
// cannot forget them faster than one can release them. The wait is bounded, since a release can be waiting for
// the caller.
func awaitForgotten() {
	const many, patience = 1024, 100
	for i := 0; i < patience && releasing.Load() > many; i++ {
		time.Sleep(time.Millisecond)
	}
}

func drainForgotten() {
	for {
		forgotten.Lock()
		list := forgotten.list
		forgotten.list, forgotten.working = nil, list != nil
		forgotten.Unlock()
		if list == nil {
			return
		}
		releaseAll(list)
	}
}

func releaseAll(list []*object) {
	for _, o := range list {
		o.release()
		releasing.Add(-1)
	}
}

package callbacks

import "sync/atomic"

var probe struct {
	started, ran atomic.Bool
}

var probeEntry = entry(func(uintptr) uintptr {
	probe.ran.Store(true)
	return 0
})

// Ready reports whether a callback on a driver's thread is known to be able to run.
// The runtime holds such callbacks back until every package has been initialised,
// so code that an init func may reach must not wait for one while Ready is false.
//
// Ready never blocks. Its first call starts a thread that tries a callback, and
// Ready turns true for good once that has run. It can therefore be false for a
// moment even after initialisation.
func Ready() bool {
	if probe.ran.Load() {
		return true
	}
	if probe.started.CompareAndSwap(false, true) && !startThread(probeEntry(), 0) {
		probe.started.Store(false) // the next call tries again
	}
	return false
}

package clx

import (
	"slices"
	"sync"
)

// A launch would spend more time on atomic operations than in the crossing to C if it started and ended a use of
// its queue and of each argument. So a kernel keeps its uses from one launch to the next, and only looks at their
// released bits. Release, which is rare, takes the kept uses back.

// spareKept is how many objects a kernel keeps besides its present arguments, for loops that rotate them.
const spareKept = 16

// keeps reports whether the kernel has a use of o, and o is not released. The caller has the kernel's lock, and
// can rely on the use until it unlocks.
func (s *kernel) keeps(o *object) bool {
	for _, kept := range s.kept {
		if kept == o {
			return !o.Released()
		}
	}
	return false
}

var listingKeepers sync.Mutex

// keep is keeps, but first starts the use if need be.
func (s *kernel) keep(o *object) bool {
	if s.keeps(o) {
		return true
	}
	// Release reads the list after setting its bit, so it sees every kernel whose Use succeeds.
	if !slices.Contains(orZero(o.keepers.Load()), s) {
		listingKeepers.Lock()
		list := slices.DeleteFunc(slices.Clone(orZero(o.keepers.Load())), (*kernel).destroyed)
		list = append(list, s)
		o.keepers.Store(&list)
		listingKeepers.Unlock()
	}
	if !o.Use() {
		return false
	}
	s.kept = append(s.kept, o)
	return true
}

func (s *kernel) destroyed() bool { return s.gone.Load() }

func (s *kernel) dropKept() {
	for _, o := range s.kept {
		o.done()
	}
	clear(s.kept)
	s.kept = s.kept[:0]
}

// takeBack ends the uses that kernels keep of o, which the caller has just released. It does not wait for a kernel
// that is being launched, since the caller may be that launch.
func (o *object) takeBack() {
	for _, s := range orZero(o.keepers.Load()) {
		if s.mu.TryLock() {
			s.giveUp(o)
			continue
		}
		go func() {
			s.mu.Lock()
			s.giveUp(o)
		}()
	}
}

// giveUp unlocks the kernel, and ends its use of o if it keeps one.
func (s *kernel) giveUp(o *object) {
	i := slices.Index(s.kept, o)
	if i >= 0 {
		s.kept = slices.Delete(s.kept, i, i+1)
	}
	s.mu.Unlock()
	if i >= 0 {
		o.done()
	}
}

// awaitLaunches returns once the launches that were going straight to the driver's queue have returned.
func (s *queue) awaitLaunches() {
	for _, k := range orZero(s.keepers.Load()) {
		passThrough(&k.mu)
	}
}

// passThrough returns once those that held l have let go of it.
func passThrough(l sync.Locker) {
	l.Lock()
	defer l.Unlock()
}

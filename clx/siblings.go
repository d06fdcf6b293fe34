package clx

import (
	"slices"
	"sync"
)

// siblings lists the sub-buffers of one allocation, on a driver that must release overlapping ones newest first.
type siblings struct {
	mu   sync.Mutex
	list []sibling // oldest first
	end  int       // no sub-buffer has reached past this byte
}

type sibling struct {
	o        *object
	from, to int
}

// add gives the new sub-buffer o a use of each older one that it overlaps. The lock is held.
func (s *siblings) add(f *family, o *object, from, to int) {
	var older []*object
	if from < s.end {
		s.list = slices.DeleteFunc(s.list, func(other sibling) bool {
			if max(from, other.from) >= min(to, other.to) {
				return false
			}
			alive := other.o.Borrow()
			if alive {
				older = append(older, other.o)
			}
			return !alive
		})
	}
	s.list, s.end = append(s.list, sibling{o, from, to}), max(s.end, to)
	if older == nil {
		return
	}
	o.free = func() {
		f.drain() // a queued command would keep this one past the older ones
		o.releaseHandle()
		for _, other := range slices.Backward(older) {
			other.done()
		}
	}
}

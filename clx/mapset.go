package clx

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/opencl/opencl/abi"
)

// A mapSet lists the mapped parts of an allocation. Drivers that map in place forgive commands on those, and
// the others compute with stale data, so clx refuses them on all.
type mapSet struct {
	writers atomic.Int32 // how many of the regions are mapped for writing
	mu      sync.Mutex
	regions []*mappedRegion
}

type mappedRegion struct {
	from, to int // in bytes from the root's start
	writes   bool
}

var errMapped = refuse(abi.CL_INVALID_OPERATION, "the memory is mapped for writing; unmap it first")

// isMapped reports whether any part of m is mapped for writing.
func (m *memory) isMapped() bool {
	s := &m.root.maps
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conflicts(mappedRegion{from: m.origin, to: m.origin + m.size})
}

func (s *mapSet) conflicts(r mappedRegion) bool {
	return slices.ContainsFunc(s.regions, func(other *mappedRegion) bool {
		return (r.writes || other.writes) && max(r.from, other.from) < min(r.to, other.to)
	})
}

func (s *mapSet) add(r *mappedRegion) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conflicts(*r) {
		return refuse(abi.CL_INVALID_OPERATION, "the region overlaps one that is mapped, and one of the two is for writing")
	}
	if s.regions = append(s.regions, r); r.writes {
		s.writers.Add(1)
	}
	return nil
}

func (s *mapSet) remove(r *mappedRegion) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.regions = slices.DeleteFunc(s.regions, func(other *mappedRegion) bool { return other == r }); r.writes {
		s.writers.Add(-1)
	}
}

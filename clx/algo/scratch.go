package algo

import (
	"slices"
	"sync"
	"weak"

	"github.com/opencl/opencl/clx"
)

// spares are scratch buffers that a context keeps between calls, because allocating one can take longer than the
// algorithm. A call has its buffers to itself until its last command is enqueued. They then go only to later calls
// on the same in-order queue, whose commands cannot overtake those.
type spares struct {
	mu    sync.Mutex
	list  []spare // the oldest first
	bytes int
}

type spare struct {
	b *clx.Buffer[byte]
	q weak.Pointer[clx.Queue]
}

// What a context keeps at most.
const (
	maxSpares     = 64
	maxSpareBytes = 16 << 20
)

type sparesKey struct{}

// spares returns nil if the call's buffers cannot be kept.
func (c *call) spares() *spares {
	if !c.inOrder {
		return nil
	}
	s, _ := clx.PerContext(c.q.Context(), sparesKey{}, func() (*spares, error) { return new(spares), nil })
	return s // a released context has none, and refuses whatever comes next
}

// newScratch returns n undefined elements that last until the call's commands have run.
func (c *call) newScratch(t ctype, n int) array {
	a := array{name: "scratch", typ: t, n: n}
	if c.err != nil {
		return a
	}
	if a.bytes = c.spares().take(c.q, n*t.size); a.bytes == nil {
		var err error
		if a.bytes, err = clx.NewBuffer[byte](c.q.Context(), max(n, 1)*t.size, nil); !c.check(err) {
			return a
		}
	}
	c.scratch = append(c.scratch, a.bytes)
	return a
}

func (c *call) returnScratch() {
	for _, b := range c.scratch {
		if s := c.spares(); s != nil && c.err == nil && b.Size() <= maxSpareBytes/2 {
			s.put(c.q, b)
		} else {
			b.Release()
		}
	}
}

// take returns the smallest of q's buffers that has size bytes, or nil.
func (s *spares) take(q *clx.Queue, size int) *clx.Buffer[byte] {
	if s == nil {
		return nil
	}
	owner := weak.Make(q)
	s.mu.Lock()
	defer s.mu.Unlock()
	best := -1
	for i, e := range s.list {
		if e.q == owner && e.b.Size() >= size && (best < 0 || e.b.Size() < s.list[best].b.Size()) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	return s.remove(best)
}

func (s *spares) put(q *clx.Queue, b *clx.Buffer[byte]) {
	var evicted []*clx.Buffer[byte]
	s.mu.Lock()
	s.list, s.bytes = append(s.list, spare{b, weak.Make(q)}), s.bytes+b.Size()
	for len(s.list) > maxSpares || s.bytes > maxSpareBytes {
		evicted = append(evicted, s.remove(0))
	}
	s.mu.Unlock()
	for _, b := range evicted {
		b.Release()
	}
}

func (s *spares) remove(i int) *clx.Buffer[byte] {
	b := s.list[i].b
	s.list, s.bytes = slices.Delete(s.list, i, i+1), s.bytes-b.Size()
	return b
}

package algo

import (
	"slices"
	"sync"
	"time"
	"weak"

	"github.com/opencl/opencl/clx"
)

// spares are a context's scratch buffers between calls. Allocating one can take longer than the algorithm, and
// NVIDIA's driver waits for the device when one is released.
//
// A call has its buffers to itself until its last command is enqueued. They then go to later calls on the same
// in-order queue, whose commands cannot overtake those. A clx.Pool would wait until the device is done with them,
// and so allocate for each of many sorts in flight; it serves out-of-order queues, which leave no choice.
type spares struct {
	pool *clx.Pool

	mu    sync.Mutex
	list  []spare // the oldest first
	timed bool    // a sweep is due

	sweeping sync.Mutex
}

type spare struct {
	b     *clx.Buffer[byte]
	q     weak.Pointer[clx.Queue]
	since time.Time
}

const (
	linger       = 200 * time.Millisecond // how long a spare is kept
	maxSpares    = 64
	largeSpare   = 1 << 20 // bytes
	maxPoolBytes = 16 << 20
)

type sparesKey struct{}

func newSpares(c *clx.Context) (*spares, error) {
	pool, err := c.NewPool(&clx.PoolOptions{MaxIdleBytes: maxPoolBytes})
	return &spares{pool: pool}, err
}

// newScratch returns n undefined elements that last until the call's commands have run.
func (c *call) newScratch(t ctype, n int) array {
	a := array{name: "scratch", typ: t, n: n}
	if c.err != nil {
		return a
	}
	size := max(n, 1) * t.size
	var o clx.BufferOptions
	if c.inOrder {
		a.bytes = c.spares.take(c.q, size)
	} else if size <= maxPoolBytes { // a pool rounds sizes up
		o.Pool = c.spares.pool
	}
	if a.bytes == nil {
		a.bytes, c.err = clx.NewBuffer[byte](c.q.Context(), size, &o)
	}
	c.scratch = append(c.scratch, a.bytes)
	return a
}

func (c *call) returnScratch() {
	for _, b := range c.scratch {
		if c.inOrder && c.err == nil {
			c.spares.put(c.q, b)
		} else {
			b.Release()
		}
	}
}

// take returns one of q's buffers that has size bytes and not far more. If there is none, it makes room.
func (s *spares) take(q *clx.Queue, size int) (b *clx.Buffer[byte]) {
	owner := weak.Make(q)
	fits := func(e spare) bool { return e.q == owner && e.b.Size() >= size && e.b.Size()/2 < size }
	s.mu.Lock()
	if i := slices.IndexFunc(s.list, fits); i >= 0 {
		b = s.list[i].b
		s.list = slices.Delete(s.list, i, i+1)
	}
	full := len(s.list) >= maxSpares
	s.mu.Unlock()
	if b == nil && (full || size >= largeSpare) {
		s.sweep(func(e spare) bool { return full || e.q == owner && e.b.Size() >= largeSpare })
	}
	return b
}

func (s *spares) put(q *clx.Queue, b *clx.Buffer[byte]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(s.list, spare{b, weak.Make(q), time.Now()})
	if !s.timed {
		s.timed = true
		time.AfterFunc(linger, s.expire)
	}
}

func (s *spares) expire() {
	s.sweep(func(e spare) bool { return time.Since(e.since) >= linger })
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timed = len(s.list) > 0; s.timed {
		time.AfterFunc(linger-time.Since(s.list[0].since), s.expire)
	}
}

// sweep releases the buffers that are unwanted, without holding up calls that find what they need.
func (s *spares) sweep(unwanted func(spare) bool) {
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	var swept []*clx.Buffer[byte]
	s.mu.Lock()
	s.list = slices.DeleteFunc(s.list, func(e spare) bool {
		if !unwanted(e) {
			return false
		}
		swept = append(swept, e.b)
		return true
	})
	s.mu.Unlock()
	for _, b := range swept {
		b.Release()
	}
}

// Release is for clx.PerContext.
func (s *spares) Release() {
	s.sweep(func(spare) bool { return true })
	s.pool.Release()
}

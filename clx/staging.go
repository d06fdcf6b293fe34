package clx

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// A stage speeds up large blocking transfers to and from a device with memory of its own. The driver would copy
// ordinary memory to pinned memory on one thread; a stage does that on several, in chunks, while the device
// moves the chunks before.
type stage struct {
	object      // a member of the context once it has memory
	limit  int  // bytes; negative if staging is off
	forced bool // by a test: every transfer is staged
	mu     sync.Mutex
	memory []byte
}

var stageKind = &kind{name: "staging memory"}

const defaultStaging, minStaging = 64 << 20, 1 << 20

// These were measured on an H200 with 16 cores. Chunks go through the transfer's own queue, since a queue for each
// worker was slower.
const (
	minStaged              = 8 << 20 // below it the plain call is as fast
	minWorkers, maxWorkers = 4, 12   // with fewer, reading is no faster than the plain call
	minChunk, maxChunk     = 512 << 10, 2 << 20
)

// worthwhile reports whether staging beats the driver at this transfer.
func (s *stage) worthwhile(d *Device, t *transfer) bool {
	if s.limit < 0 || s.forced {
		return s.forced
	}
	return len(t.host) >= minStaged && !d.sharesMemory && d.typ&abi.CL_DEVICE_TYPE_GPU != 0 && runtime.GOMAXPROCS(0) >= minWorkers
}

// runStaged is the call of a staged transfer. The command is exclusive, so that to the queue it is still one.
func (c *command) runStaged() error {
	profile, err := c.awaitTurn()
	if err != nil {
		return err
	}
	move := func() error {
		s := &c.q.r.ctx.family.stage
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.prepare(c.q) {
			t := c.transfer
			return c.q.s.blocked(t.enqueue(c.queue, abi.CL_TRUE, 0, nil, nil))
		}
		defer s.done()
		err := s.move(c.queue, c.transfer)
		if err != nil {
			_ = c.q.s.awaitDriver() // a chunk whose wait failed can still be on its way through the stage
		}
		return err
	}
	return c.runOnHost(profile, func() error { return reclaiming(move(), move) })
}

// prepare starts a use of the stage, and gives it memory the first time. Without any, the plain call will do.
func (s *stage) prepare(q *Queue) bool {
	if s.memory != nil {
		return s.Use()
	}
	c := q.r.ctx
	memory, unpin, err := c.pinHost(q.device, min(s.limit, 2*maxChunk*min(maxWorkers, runtime.GOMAXPROCS(0))))
	if err != nil {
		return false
	}
	s.memory, s.kind, s.free = memory, stageKind, unpin
	s.Hold()
	c.family.add(&s.object)
	return true
}

func (s *stage) move(q abi.CommandQueue, t transfer) error {
	// A small limit costs workers before it shrinks the chunks, whose overhead is the driver's.
	workers := min(maxWorkers, runtime.GOMAXPROCS(0), max(len(s.memory)/(2*minChunk), 2))
	room := len(s.memory) / (2 * workers)
	chunk := min(room, max(len(t.host)/(2*workers), minChunk)) &^ 63
	workers = min(workers, (len(t.host)+chunk-1)/chunk)

	var next atomic.Int64
	var wg sync.WaitGroup
	errs := make([]error, workers)
	for w := range workers {
		wg.Go(func() {
			// While the device moves one part, the worker copies the other.
			parts := &[2]part{{room: s.memory[2*w*room:][:chunk]}, {room: s.memory[(2*w+1)*room:][:chunk]}}
			for i := 0; ; i ^= 1 {
				errs[w] = cmp.Or(errs[w], parts[i].finish())
				at := int(next.Add(int64(chunk))) - chunk
				if at >= len(t.host) || errs[w] != nil {
					errs[w] = cmp.Or(errs[w], parts[i^1].finish())
					return
				}
				errs[w] = parts[i].start(q, transfer{t.mem, t.access, t.offset + at, t.host[at:min(at+chunk, len(t.host))]})
			}
		})
	}
	wg.Wait()
	return cmp.Or(errs...)
}

// A part is a piece of staging memory, and the chunk that is passing through it.
type part struct {
	room  []byte
	chunk transfer
	event abi.Event
}

func (p *part) start(q abi.CommandQueue, chunk transfer) error {
	p.chunk, chunk.host = chunk, p.room[:len(chunk.host)]
	if chunk.access == WriteOnly {
		copy(chunk.host, p.chunk.host)
	}
	if err := chunk.enqueue(q, abi.CL_FALSE, 0, nil, &p.event); err != nil {
		return err
	}
	return loader.Flush(q)
}

func (p *part) finish() error {
	if p.event == 0 {
		return nil
	}
	err := loader.WaitForEvents(1, &p.event)
	_ = loader.ReleaseEvent(p.event)
	if p.event = 0; err == nil && p.chunk.access == ReadOnly {
		copy(p.chunk.host, p.room)
	}
	return err
}

package clx

import (
	"cmp"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

func knob(name string, v int) int {
	if n, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return n
	}
	return v
}

// A stage speeds up large blocking transfers to and from a device with memory of its own. The driver would copy
// ordinary memory to pinned memory on one thread; a stage does that on several, in chunks, while the device
// moves the chunks before.
type stage struct {
	object      // a member of the context once it has memory
	limit  int  // bytes; negative if staging is off
	forced bool // by a test: every transfer is staged
	mu     sync.Mutex
	memory []byte
	queues []abi.CommandQueue
}

var stageKind = &kind{name: "staging memory"}

const defaultStaging = 64 << 20

// minStaging is the least limit that has room for enough workers.
const minStaging = 1 << 20

var (
	stageChunk   = knob("K_CHUNK", 2048) << 10
	stageWorkers = knob("K_WORKERS", 16)
	stageMin     = knob("K_MIN", 8192) << 10
	stageOwn     = knob("K_OWN", 0) == 1
)

// worthwhile reports whether staging beats the driver at this transfer.
func (s *stage) worthwhile(d *Device, t *transfer) bool {
	if s.limit < 0 || s.forced {
		return s.forced
	}
	return len(t.host) >= stageMin && !d.sharesMemory && d.typ&abi.CL_DEVICE_TYPE_GPU != 0 && runtime.GOMAXPROCS(0) >= 4
}

// runStaged is the call of a staged transfer. The command is exclusive, so that to the queue it is still one.
func (c *command) runStaged() error {
	profile, err := c.awaitTurn()
	if err != nil {
		return err
	}
	return c.runOnHost(profile, func() error {
		s := &c.q.r.ctx.family.stage
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.prepare(c.q) {
			t := c.transfer
			return t.enqueue(c.queue, abi.CL_TRUE, 0, nil, nil)
		}
		defer s.done()
		return s.move(c.queue, c.transfer)
	})
}

// prepare starts a use of the stage, and gives it memory the first time. Without any, the plain call will do.
func (s *stage) prepare(q *Queue) bool {
	if s.memory != nil {
		return s.Use()
	}
	c := q.r.ctx
	memory, unpin, err := c.pinHost(q.device, min(s.limit, 2*stageChunk*min(stageWorkers, runtime.GOMAXPROCS(0))))
	if err != nil {
		return false
	}
	if stageOwn {
		for range stageWorkers {
			h, _ := c.createQueue(q.device, 0)
			s.queues = append(s.queues, h)
		}
	}
	s.memory, s.kind, s.free = memory, stageKind, unpin
	s.Hold()
	c.family.add(&s.object)
	return true
}

func (s *stage) move(q abi.CommandQueue, t transfer) error {
	workers := min(stageWorkers, runtime.GOMAXPROCS(0))
	room := len(s.memory) / (2 * workers)
	chunk := min(room, max(len(t.host)/(2*workers), knob("K_LEAST", 512)<<10)) &^ 63
	workers = min(workers, (len(t.host)+chunk-1)/chunk)

	var next atomic.Int64
	var wg sync.WaitGroup
	errs := make([]error, workers)
	for w := range workers {
		q := q
		if stageOwn {
			q = s.queues[w]
		}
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

package clx

import (
	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// Marker enqueues a command that does nothing, for the sake of its event (clEnqueueMarkerWithWaitList). It ends
// after the events of [After], or without those after all earlier commands.
func (q *Queue) Marker(opts ...Option) error {
	return q.begin("marker", marks, opts).submit(opts, (*command).marker)
}

// Barrier is a marker that later commands wait for, which matters in an out-of-order queue
// (clEnqueueBarrierWithWaitList).
func (q *Queue) Barrier(opts ...Option) error {
	return q.begin("barrier", marks|fences, opts).submit(opts, (*command).barrier)
}

func (c *command) marker() error { return c.q.s.mark(c.waits, c.wait, c.out) }

func (s *queue) mark(waits abi.Uint, wait, out *abi.Event) error {
	if s.api >= v1_2 {
		return loader.EnqueueMarkerWithWaitList(s.id(), waits, wait, out)
	}
	if waits > 0 {
		var err error
		if s.waitsOnHost {
			err = loader.WaitForEvents(waits, wait)
		} else {
			err = loader.EnqueueWaitForEvents(s.id(), waits, wait)
		}
		if err != nil {
			return err
		}
	}
	if out == nil {
		return nil
	}
	return loader.EnqueueMarker(s.id(), out)
}

func (c *command) barrier() error { return c.fence(c.out) }

func (c *command) fence(out *abi.Event) error {
	if c.q.device.api >= v1_2 {
		return loader.EnqueueBarrierWithWaitList(c.queue, c.waits, c.wait, out)
	}
	if err := loader.EnqueueBarrier(c.queue); err != nil {
		return err
	}
	return c.q.s.mark(c.waits, c.wait, out)
}

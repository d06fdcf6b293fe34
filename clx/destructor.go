package clx

import (
	"sync"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/loader"
)

// OnDestroy calls f on a goroutine of its own once the buffer is released and nothing uses its memory any more:
// no command, sub-buffer or mapping (clSetMemObjectDestructorCallback). An f that refers to b keeps the
// collector from releasing it. A panic in f goes to [ContextOptions].OnError.
func (b *Buffer[T]) OnDestroy(f func()) error {
	return b.memory().asRef().onDestroy(b.Context(), bufferKind, f)
}

// OnDestroy calls f on a goroutine of its own once the context and all that was made from it are gone
// (clSetContextDestructorCallback; before OpenCL 3.0, when clx lets go of it). A panic in f goes to
// [ContextOptions].OnError.
func (c *Context) OnDestroy(f func()) error { return c.ref().onDestroy(c, contextKind, f) }

var addingDestructor sync.Mutex

func (r *ref) onDestroy(c *Context, k *kind, f func()) error {
	const op = "on destroy"
	return wrap(op, r.with(k, func(uintptr) error {
		if f == nil {
			return errNilFunc
		}
		onError := c.onError
		addingDestructor.Lock()
		defer addingDestructor.Unlock()
		r.o.destructors = append(r.o.destructors, func() { spawn(onError, op, f) })
		return nil
	}))
}

// releaseAndNotify releases the handle of a context or of memory, and has the destructors run when it is gone.
func (o *object) releaseAndNotify() {
	destructors := o.destructors
	notify := func() {
		for _, f := range destructors {
			f()
		}
	}
	registered := callbacks.Ready() && o.registerDestructor(notify)
	if !registered && o.family != nil {
		o.family.drain()
	}
	_ = o.kind.release(o.handle)
	if !registered {
		notify()
	}
}

func (o *object) registerDestructor(f func()) bool {
	var callback callbacks.Callback
	var err error
	switch {
	case o.kind == imageKind && o.parent != nil: // Oclgrind and PoCL never call back for an image over a buffer
		return false
	case o.family != nil:
		callback = callbacks.MemDestructor(func(abi.Mem) { f() })
		err = loader.SetMemObjectDestructorCallback(abi.Mem(o.handle), callback.Func, callback.Data)
	case contextVersion(abi.Context(o.handle)) >= v3_0:
		callback = callbacks.ContextDestructor(func(abi.Context) { f() })
		err = loader.SetContextDestructorCallback(abi.Context(o.handle), callback.Func, callback.Data)
	default:
		return false
	}
	if err != nil {
		callback.Drop()
	}
	return err == nil
}

// contextVersion returns the newest version whose calls reach the context, or 0.
func contextVersion(h abi.Context) abi.Version {
	devices, err := query[[]*Device](getter(loader.GetContextInfo, h), abi.CL_CONTEXT_DEVICES)
	if err != nil || len(devices) == 0 {
		return 0
	}
	return devices[0].api
}

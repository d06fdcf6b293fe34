package clx

import (
	"runtime"
	"sync/atomic"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/census"
	"github.com/opencl/opencl/clx/internal/life"
	"github.com/opencl/opencl/loader"
)

// A kind is a sort of owned object.
type kind struct {
	name    string
	invalid abi.Status          // the status for a bad object of this kind
	release func(uintptr) error // gives up the driver's handle
}

func newKind[H ~uintptr](name string, invalid abi.Status, release func(H) error) *kind {
	return &kind{name, invalid, func(h uintptr) error { return release(H(h)) }}
}

var (
	deviceKind  = newKind("device", abi.CL_INVALID_DEVICE, loader.ReleaseDevice)
	contextKind = newKind("context", abi.CL_INVALID_CONTEXT, loader.ReleaseContext)
	queueKind   = newKind("queue", abi.CL_INVALID_COMMAND_QUEUE, loader.ReleaseCommandQueue)
	programKind = newKind("program", abi.CL_INVALID_PROGRAM, loader.ReleaseProgram)
	kernelKind  = newKind("kernel", abi.CL_INVALID_KERNEL, loader.ReleaseKernel)
	eventKind   = newKind("event", abi.CL_INVALID_EVENT, loader.ReleaseEvent)
	bufferKind  = newKind("buffer", abi.CL_INVALID_MEM_OBJECT, loader.ReleaseMemObject)
	mappingKind = &kind{name: "mapping", invalid: abi.CL_INVALID_VALUE}
)

func (k *kind) errNil() error      { return refuse(k.invalid, "the %s is nil", k.name) }
func (k *kind) errReleased() error { return refuse(ErrReleased, "the %s was released", k.name) }
func (k *kind) errForeign() error {
	return refuse(abi.CL_INVALID_CONTEXT, "the %s belongs to another context", k.name)
}

// An object is the driver's side of something that a user owns. Its context and its cleanup point to it, so it
// must not lead back to the user's value, or the collector could never free that.
type object struct {
	life.Word
	handle uintptr // 0 if there is none to give up
	kind   *kind
	family *family // nil for a context or a device
	parent *object // used for as long as this one exists, if not nil

	keepers atomic.Pointer[[]*kernel] // the kernels that may keep a use of it; never changed in place

	onRelease func() // runs at Release, if not nil
	free      func() // runs after the last use, if not nil, and must call releaseHandle

	destructors []func() // run when the driver has destroyed the handle; they must not block

	prev, next *object // in the family

	bytes     int            // of device memory that it stands for
	record    *census.Record // if anyone was counting when it was made
	forgotten atomic.Bool    // the collector is releasing it
}

// done ends a use.
func (o *object) done() {
	if o.Done() {
		o.destroy()
	}
}

func (o *object) release() {
	if o.Use() {
		o.releaseInUse()
		o.done()
	}
}

// releaseInUse is release for a caller that has a use. It reports whether this call released the object.
func (o *object) releaseInUse() bool {
	if !o.Release() {
		return false
	}
	o.takeBack()
	if o.record != nil {
		o.record.End(o.forgotten.Load())
	}
	if o.onRelease != nil {
		o.onRelease()
	}
	return true
}

func (o *object) destroy() {
	family, parent, bytes := o.family, o.parent, o.bytes // free may recycle o
	if family != nil {
		family.remove(o)
	}
	if o.free != nil {
		o.free()
	} else {
		o.releaseHandle()
	}
	if bytes != 0 {
		family.account(deviceBytes, -bytes)
	}
	if parent != nil {
		parent.done()
	}
	if family != nil {
		family.done()
	}
}

// releaseHandle drops the error: Release has no result, and nothing could be done about one.
func (o *object) releaseHandle() {
	if len(o.destructors) > 0 {
		o.releaseAndNotify()
	} else if o.handle != 0 {
		_ = o.kind.release(o.handle)
	}
}

// A ref is the user's side of an object, and lies inside the value that the user holds. When the collector
// finds that value unreachable, it releases the object. A nil or zero ref is a nil object.
type ref struct {
	o   *object
	ctx *Context // kept alive by its members; nil for a context or a device
}

// own points r to o, in the context c, which the caller is using.
func (r *ref) own(c *Context, o *object) {
	r.o, r.ctx = o, c
	if census.On() {
		owner := o.handle
		if c != nil {
			owner = c.family.handle
		}
		o.record = census.Add(owner, o.kind.name, 1)
	}
	if c != nil {
		c.family.account(deviceBytes, o.bytes)
		c.family.add(o)
	}
	runtime.AddCleanup(r, releaseForgotten, o)
}

// use starts a use of r, which is expected to be a k. The caller ends it with r.o.done.
func (r *ref) use(k *kind) error {
	if r == nil || r.o == nil {
		return k.errNil()
	}
	if !r.o.Use() {
		return r.o.kind.errReleased()
	}
	runtime.KeepAlive(r)
	return nil
}

// useIn is use for an object that must belong to c.
func (r *ref) useIn(c *Context, k *kind) error {
	err := r.use(k)
	if err == nil && r.ctx != c {
		r.o.done()
		return r.o.kind.errForeign()
	}
	return err
}

// with calls f with r's handle, during a use.
func (r *ref) with(k *kind, f func(handle uintptr) error) error {
	if err := r.use(k); err != nil {
		return err
	}
	defer r.o.done()
	return f(r.o.handle)
}

func (r *ref) release() {
	if r != nil && r.o != nil {
		r.o.release()
	}
}

// lend returns the handle, or 0 if the object is nil or released.
func (r *ref) lend() uintptr {
	if r == nil || r.o == nil || r.o.Released() {
		return 0
	}
	return r.o.handle
}

func (r *ref) context() *Context {
	if r == nil {
		return nil
	}
	return r.ctx
}

// create runs a constructor f during a use of r, the object that it makes something from.
func create[T any](op string, r *ref, k *kind, f func() (T, error)) (made T, err error) {
	err = r.with(k, func(uintptr) error {
		made, err = f()
		return err
	})
	return made, wrap(op, err)
}

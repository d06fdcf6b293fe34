package clx

import (
	"runtime"
	"sync"

	"github.com/opencl/opencl/abi"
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

	onRelease func() // runs at Release, if not nil
	free      func() // runs after the last use, if not nil, and must call releaseHandle

	destructors []func() // run when the driver has destroyed the handle; they must not block

	prev, next *object // in the family

	_ [56]byte // keeps the words of objects that different goroutines use in different cache lines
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
	first := o.Release()
	if first && o.onRelease != nil {
		o.onRelease()
	}
	return first
}

func (o *object) destroy() {
	family, parent := o.family, o.parent // free may recycle o
	if family != nil {
		family.remove(o)
	}
	if o.free != nil {
		o.free()
	} else {
		o.releaseHandle()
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

// A family is a context's object and those made from it. Each member has a use of the context.
type family struct {
	object
	mu     sync.Mutex
	newest *object
	queues map[*queue]struct{} // those that may have work in flight

	schedule sync.Mutex // guards the held commands of all queues
}

// add makes o a member. The caller has a use of the context.
func (f *family) add(o *object) {
	f.Hold()
	o.family = f
	f.mu.Lock()
	if o.prev, o.next = f.newest, nil; o.prev != nil {
		o.prev.next = o
	}
	f.newest = o
	f.mu.Unlock()
	if f.Released() { // releaseMembers may have missed o
		o.release()
	}
}

func (f *family) remove(o *object) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if o.prev != nil {
		o.prev.next = o.next
	}
	if o.next != nil {
		o.next.prev = o.prev
	} else {
		f.newest = o.prev
	}
	o.prev, o.next = nil, nil
}

// releaseMembers releases every member, newest first. All are marked before any is destroyed, because
// destroying a queue waits for the device.
func (f *family) releaseMembers() {
	var members []*object
	f.mu.Lock()
	for o := f.newest; o != nil; o = o.prev {
		if o.Use() {
			members = append(members, o)
		}
	}
	f.mu.Unlock()
	for _, o := range members {
		o.releaseInUse()
	}
	for _, o := range members {
		o.done()
	}
}

// drain waits for every command that the driver has been given in this context. Memory that kernels can reach
// without the driver's knowledge is freed only after it.
func (f *family) drain() {
	var queues []abi.CommandQueue
	f.mu.Lock()
	for q := range f.queues {
		if loader.RetainCommandQueue(q.id()) == nil {
			queues = append(queues, q.id())
		}
	}
	f.mu.Unlock()
	for _, q := range queues {
		_ = loader.Finish(q) // a queue that fails runs nothing more
		_ = loader.ReleaseCommandQueue(q)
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
	if c != nil {
		c.family.add(o)
	}
	runtime.AddCleanup(r, releaseForgotten, o)
}

func releaseForgotten(o *object) {
	switch {
	case o.Released():
	case o.free == nil:
		o.release()
	default:
		go o.release() // free may wait for the device, and other cleanups must not
	}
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

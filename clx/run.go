package clx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/quirks"
	"github.com/opencl/opencl/internal/ccall"
	"github.com/opencl/opencl/loader"
)

// Run enqueues the kernel over a range (clSetKernelArg and clEnqueueNDRangeKernel), and does not wait for it.
// Each argument is checked against its parameter, as [Args] describes. Nil args keep the arguments last set,
// unless the call that set them was refused.
func (q *Queue) Run(k *Kernel, r Range, args Args, opts ...Option) error {
	if err := k.lock(); err != nil {
		return wrap("run kernel", err)
	}
	work, err := k.prepare(q, &r, args)
	if err != nil {
		k.s.mu.Unlock()
		return wrap(k.runOp, err)
	}
	// A command that must not overlap this launch joins the backlog, and then waits for the kernel's lock.
	if s := q.s; work && len(opts) == 0 && (k.s.keeps(&s.object) || k.s.keep(&s.object)) && s.backlog.size.Load() == 0 && s.family.timeline.Load() == nil {
		if err = k.launch(q, &r, 0, nil, nil); err != nil {
			err = wrap(k.runOp, err)
		}
	} else {
		err = k.runCommand(q, &r, work, opts)
	}
	k.s.mu.Unlock()
	return err
}

// prepare checks a launch and binds its arguments. Unless it fails, their objects are then kept.
func (k *Kernel) prepare(q *Queue, r *Range, args Args) (work bool, err error) {
	switch {
	case q == nil || q.s == nil:
		return false, queueKind.errNil()
	case q.r.ctx != k.r.ctx:
		return false, kernelKind.errForeign()
	case k.program.partial && !slices.Contains(k.program.devices, q.device):
		return false, refuse(abi.CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the queue's device, %s", q.device)
	case args != nil && len(args) != len(k.slots):
		return false, refuse(abi.CL_INVALID_KERNEL_ARGS, "got %d arguments, want %d for %s", len(args), len(k.slots), k)
	}
	if work = r.plain(); !work {
		if work, err = r.check(q.device); err != nil {
			return false, err
		}
	}
	if args == nil {
		err = k.keepArgs(0, len(k.slots))
	} else if n := k.bindCommon(0, args); n < len(args) {
		err = k.bind(n, args[n:])
	}
	if err == nil && k.needsChecks {
		if err = k.checkLocal(q.device); err == nil {
			err = k.s.exec.check()
		}
	}
	if err != nil {
		k.unset(0, len(args))
	}
	return work, err
}

// checkLocal refuses more local memory than the device has, which some drivers do not notice.
func (k *Kernel) checkLocal(d *Device) error {
	if total := k.ownLocal + k.localBytes(); total > d.localMem {
		return refuse(abi.CL_OUT_OF_RESOURCES, "the kernel and its arguments ask for %d bytes of local memory, and %s has %d", total, d, d.localMem)
	}
	return nil
}

// localBytes returns the local memory that the arguments ask for.
func (k *Kernel) localBytes() (total uint64) {
	for i := range k.slots {
		if s := &k.slots[i]; s.read == readLocal {
			total += s.word
		}
	}
	return total
}

// runCommand is the part of Run for launches with options, without work, or behind held commands.
func (k *Kernel) runCommand(q *Queue, r *Range, work bool, opts []Option) (err error) {
	if !work {
		return q.begin(k.runOp, empty, opts).submit(opts, nil)
	}
	c := q.begin(k.runOp, 0, opts)
	if c.admit() {
		_, err = c.endDirect(opts, k.launch(q, r, c.waits, c.wait, c.out))
		return err
	}

	// The kernel's lock keeps it from being destroyed, but not from being released.
	if c.err == nil && !k.s.Borrow() {
		c.check(kernelKind.errReleased())
		c.announce(c.err)
	} else if c.err == nil {
		c.uses = append(c.uses, &k.s.object)
	}
	slots, exec, later := k.snapshot(), k.s.exec, *r
	for _, m := range exec.blocks {
		c.hold(m.o)
	}
	for _, s := range slots {
		if s.ref != nil {
			c.hold(s.ref.o)
		}
	}
	_, err = c.postpone(opts, func(c *command) error {
		k.s.mu.Lock()
		defer k.s.mu.Unlock()
		defer k.restore(k.snapshot())
		k.restore(slots)
		return k.s.withExec(exec, func() error { return k.launch(c.q, &later, c.waits, c.wait, c.out) })
	})
	return err
}

// launch sends the changed arguments and the launch to the driver.
func (k *Kernel) launch(q *Queue, r *Range, waits abi.Uint, wait, out *abi.Event) error {
	w := &k.work
	w.global.v = [3]int{r.global.v[0], r.global.v[1], r.global.v[2]} // an int that is not negative is a size_t
	var offset, local uintptr
	if r.offset.n != 0 {
		w.offset.v = r.offset.v
		offset = ccall.Ptr(&w.offset.v)
	}
	if r.local.n != 0 {
		w.local.v = r.local.v
		local = ccall.Ptr(&w.local.v)
	}
	f := &k.frames[len(k.frames)-1]
	f.Fn, f.N = k.entries.launch, 9
	f.Args[0], f.Args[1], f.Args[2] = q.s.handle, k.s.handle, uintptr(r.global.n)
	f.Args[3], f.Args[4], f.Args[5] = offset, ccall.Ptr(&w.global.v), local
	f.Args[6], f.Args[7], f.Args[8] = uintptr(waits), ccall.Ptr(wait), ccall.Ptr(out)
	if status, failed := ccall.Run(k.frames); status == 0 { // send, spelled out for speed
		sent(k.frames)
	} else {
		if err := reclaiming(k.sendError(failed, status), func() error { return k.send(0, len(k.frames)) }); err != nil {
			return k.explainLaunch(q.device, *r, err)
		}
	}
	q.s.noteWork()
	if q.device.quirks.Has(quirks.FinishLaunches) {
		return loader.Finish(q.s.id())
	}
	return nil
}

// explainLaunch adds the cause to the statuses whose cause clx can find.
func (k *Kernel) explainLaunch(d *Device, r Range, err error) error {
	if errors.Is(err, abi.CL_INVALID_KERNEL_ARGS) && d.quirks.Has(quirks.NoBufferAfterSVM) { // every argument is set
		return fmt.Errorf("%w: %w", unsupported("on %s a parameter that has had SVM takes no buffer; give that to a Clone", d), err)
	}
	if !errors.Is(err, abi.CL_INVALID_WORK_GROUP_SIZE) && !errors.Is(err, abi.CL_INVALID_WORK_ITEM_SIZE) {
		return err
	}
	g, askErr := k.groupLimits(d)
	if askErr != nil {
		return err
	}
	if g.required[0] != 0 && !slices.Equal(g.required[:r.global.n], r.local.v[:r.local.n]) {
		return fmt.Errorf("range %v: the kernel requires groups of %v: %w", r, extent{3, g.required}, err)
	}
	for i, local := range r.local.v[:r.local.n] {
		if r.global.v[i]%local != 0 {
			return fmt.Errorf("range %v: %d is not a multiple of %d: %w", r, r.global.v[i], local, err)
		}
	}
	return fmt.Errorf("range %v: a group of this kernel can have %d work-items, within %v: %w", r, g.most, extentOf(d.maxItems), err)
}

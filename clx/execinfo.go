package clx

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// An execInfo is what clSetKernelExecInfo has been told. The zero value is a new kernel's.
type execInfo struct {
	blocks   []*memory // never changed in place; a kernel has a use of each
	noSystem bool      // system SVM is off, on devices that have it
}

// SetSVMBlocks names the blocks that the kernel reaches by following pointers, besides those of its arguments
// (clSetKernelExecInfo with CL_KERNEL_EXEC_INFO_SVM_PTRS). Each call replaces the list for later launches, and a
// clone inherits it. A listed block that is released lives on until it leaves the list or the kernel is released.
func (k *Kernel) SetSVMBlocks(blocks ...SVMBlock) error {
	return k.changeExec("set SVM blocks", func(c *Context) error {
		next := execInfo{noSystem: k.s.exec.noSystem}
		defer func() { next.done() }()
		for i, b := range blocks {
			var m *memory
			if v := reflect.ValueOf(b); b != nil && (v.Kind() != reflect.Pointer || !v.IsNil()) {
				m = b.block()
			}
			if err := m.asRef().useIn(c, svmKind); err != nil {
				return fmt.Errorf("block %d: %w", i, err)
			}
			next.blocks = append(next.blocks, m)
		}
		if len(blocks) == 0 && len(k.s.exec.blocks) > 0 {
			// Drivers refuse an empty list, and must not be left with blocks that get freed.
			m, err := c.allocateSVM(0, 1, SVMOptions{})
			if err == nil {
				err = m.use(svmKind)
			}
			if err != nil {
				return err
			}
			m.release()
			next.blocks = append(next.blocks, m)
		}
		return k.setExec(next)
	})
}

// SetSystemSVM says whether the kernel may follow pointers to any of the host's memory, such as into the blocks of
// [NewSVMOver] (clSetKernelExecInfo with CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM). It starts on where the
// devices have such memory; elsewhere turning it on is errors.ErrUnsupported. A clone inherits it.
func (k *Kernel) SetSystemSVM(on bool) error {
	return k.changeExec("set system SVM", func(c *Context) error {
		if err := c.needSystemSVM(); err == nil {
			return k.setExec(execInfo{k.s.exec.blocks, !on})
		} else if on {
			return err
		}
		return nil
	})
}

// changeExec calls change with the kernel's lock, if its context has SVM.
func (k *Kernel) changeExec(op string, change func(*Context) error) error {
	if err := k.lock(); err != nil {
		return wrap(op, err)
	}
	defer k.s.mu.Unlock()
	if err := k.r.ctx.needSVM(abi.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER, "SVM"); err != nil {
		return wrap(op, err)
	}
	return wrap(op, change(k.r.ctx))
}

// setExec makes next the kernel's exec info. The caller has the kernel's lock, and uses of next's blocks.
func (k *Kernel) setExec(next execInfo) error {
	if err := k.s.sendExec(k.s.exec, next); err != nil {
		return err
	}
	for _, m := range next.blocks {
		m.o.Hold()
	}
	k.s.exec.done()
	k.s.exec = next
	k.needsChecks = k.needsChecks || len(next.blocks) > 0
	return nil
}

// sendExec tells the driver how to differs from from. It leaves a list in place of an empty one, which does a
// launch no harm.
func (s *kernel) sendExec(from, to execInfo) error {
	h := abi.Kernel(s.handle)
	if to.noSystem != from.noSystem {
		on := abi.Bool(abi.CL_TRUE)
		if to.noSystem {
			on = abi.CL_FALSE
		}
		if err := loader.SetKernelExecInfo(h, abi.CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, unsafe.Sizeof(on), unsafe.Pointer(&on)); err != nil {
			return err
		}
	}
	if len(to.blocks) == 0 || slices.Equal(to.blocks, from.blocks) {
		return nil
	}
	addresses := make([]uintptr, len(to.blocks))
	for i, m := range to.blocks {
		addresses[i] = m.o.handle
	}
	list := bytesOf(addresses)
	return loader.SetKernelExecInfo(h, abi.CL_KERNEL_EXEC_INFO_SVM_PTRS, abi.Size(len(list)), addressOf(list))
}

// withExec calls launch while the driver has the exec info of the time when the launch was held back.
func (s *kernel) withExec(then execInfo, launch func() error) error {
	err := s.sendExec(s.exec, then)
	if err == nil {
		err = launch()
	}
	if restoreErr := s.sendExec(then, s.exec); err == nil {
		err = restoreErr
	}
	return err
}

// check refuses a launch while a listed block is mapped for writing.
func (e execInfo) check() error {
	for i, m := range e.blocks {
		if m.maps.writers.Load() != 0 && m.isMapped() {
			return fmt.Errorf("block %d of SetSVMBlocks: %w", i, errMapped)
		}
	}
	return nil
}

func (e execInfo) done() {
	for _, m := range e.blocks {
		m.o.done()
	}
}

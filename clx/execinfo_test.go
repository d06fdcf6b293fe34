package clx_test

import (
	"errors"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

type link struct {
	Next  clx.Pointer[link]
	Value int64
}

const walkSource = `
struct link { global struct link *Next; long Value; };
kernel void walk(global long *digits, global struct link *at) {
	for (*digits = 0; at; at = at->Next) *digits = *digits * 10 + at->Value;
}`

// chain returns a list of 1, 2 and 3 that starts at head[1], passes through tail and ends at head[0].
func chain(t *testing.T, c *clx.Context) (head, tail *clx.SVM[link]) {
	head = svmOf(t, c, link{Value: 3}, link{})
	tail = svmOf(t, c, link{}, link{must(head.Pointer(0))(t), 2})
	check(t, head.Write(c.Queue(), 1, []link{{must(tail.Pointer(1))(t), 1}}))
	return head, tail
}

func TestKernelWalksALinkedList(t *testing.T) {
	c := newContext(t)
	head, tail := chain(t, c)
	q, k, out := c.Queue(), newKernel(t, c, walkSource, "walk"), bufferOf[int64](t, c, 0)
	check(t, k.SetSVMBlocks(tail))
	check(t, q.Run(k, clx.Global(1), clx.Args{out, head.Offset(1)}))
	wantContents(t, out, 123)

	next := must(head.ReadAll(q))(t)[1].Next
	if i, ok := tail.Index(next); i != 1 || !ok {
		t.Errorf("Index = %d, %t, want 1, true", i, ok)
	}
	for _, p := range []clx.Pointer[link]{0, next + 1, next + 16, next - 32} {
		if i, ok := tail.Index(p); ok {
			t.Errorf("%#x is taken for element %d", p, i)
		}
	}

	m := must(tail.Map(q, 0, 1, clx.ReadWrite))(t)
	wantError(t, q.Run(k, clx.Global(1), nil), abi.CL_INVALID_OPERATION, "SetSVMBlocks", "mapped")
	check(t, m.Unmap())
	wantError(t, k.SetSVMBlocks(tail, nil), abi.CL_INVALID_VALUE, "block 1", "nil")
	wantError(t, k.SetSVMBlocks(svmOf(t, newContext(t), link{})), abi.CL_INVALID_CONTEXT)
	tail.Release()
	wantError(t, k.SetSVMBlocks(tail), clx.ErrReleased)
}

func TestSVMPointersOutliveRelease(t *testing.T) {
	c := newContext(t)
	head, tail := chain(t, c)
	q, k, out := c.Queue(), newKernel(t, c, walkSource, "walk"), bufferOf[int64](t, c, 0)
	scribble := func() {
		for range 8 {
			s := must(clx.NewSVM[link](c, 2, nil))(t)
			check(t, s.Write(must(c.NewQueue(nil))(t), 0, make([]link, 2)))
		}
	}
	check(t, k.SetSVMBlocks(tail))
	check(t, k.SetArgs(0, out, head.Offset(1)))
	clone := must(k.Clone())(t)
	tail.Release()
	k.Release()
	scribble() // only the clone has the block

	gate := must(c.NewUserEvent())(t)
	check(t, q.Run(clone, clx.Global(1), nil, clx.After(gate.Event)))
	check(t, clone.SetSVMBlocks())
	scribble() // only the held launch has it
	check(t, gate.Complete())
	wantContents(t, out, 123)
	check(t, q.Run(clone, clx.Global(1), clx.Args{out, head}))
	wantContents(t, out, 3)
}

func TestSystemSVM(t *testing.T) {
	c := newContext(t)
	head := svmOf(t, c, link{})
	q, k, out := c.Queue(), newKernel(t, c, walkSource, "walk"), bufferOf[int64](t, c, 0)
	check(t, k.SetSystemSVM(false))
	if svmCapabilities(c)&abi.CL_DEVICE_SVM_FINE_GRAIN_SYSTEM == 0 {
		wantError(t, k.SetSystemSVM(true), errors.ErrUnsupported, "system SVM")
		return
	}
	check(t, k.SetSystemSVM(true))
	nodes := must(clx.MakeAligned[link](c, 2))(t)
	wantError(t, errOf(clx.NewSVMOver(c, nodes[1:])), abi.CL_INVALID_HOST_PTR, "MakeAligned")
	nodes[1].Value = 5
	check(t, head.Write(q, 0, []link{{must(must(clx.NewSVMOver(c, nodes))(t).Pointer(1))(t), 4}}))
	gate := must(c.NewUserEvent())(t)
	check(t, q.Run(k, clx.Global(1), clx.Args{out, head}, clx.After(gate.Event)))
	check(t, k.SetSystemSVM(false))
	check(t, gate.Complete())
	wantContents(t, out, 45)
}

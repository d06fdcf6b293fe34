package algo

import (
	"errors"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/info"
)

// An array is a buffer whose element type is known at run time, which spares the algorithms a copy for each type.
type array struct {
	name  string // for errors
	bytes *clx.Buffer[byte]
	typ   ctype
	n     int
}

// use checks an argument that kernels need that access to.
func use[T any](c *call, name string, b *clx.Buffer[T], access clx.Access) array {
	a := array{name: name, typ: ctypeOf[T](), n: b.Len()}
	switch {
	case b.Context() == nil:
		c.refuse(abi.CL_INVALID_MEM_OBJECT, "%s is nil", name)
	case b.Handle() == 0:
		c.refuse(clx.ErrReleased, "%s was released", name)
	case b.Context() != c.q.Context():
		c.refuse(abi.CL_INVALID_CONTEXT, "%s belongs to another context than the queue", name)
	}
	if c.err != nil {
		return a
	}
	flags, err := info.MemFlags.Get(b)
	switch c.check(err); {
	case flags&abi.CL_MEM_READ_ONLY != 0 && access != clx.ReadOnly:
		c.refuse(abi.CL_INVALID_OPERATION, "%s is read-only for kernels", name)
	case flags&abi.CL_MEM_WRITE_ONLY != 0 && access != clx.WriteOnly:
		c.refuse(abi.CL_INVALID_OPERATION, "%s is write-only for kernels", name)
	}
	a.bytes, err = clx.View[byte](b)
	c.check(err)
	return a
}

// useNumbers is use for a buffer whose elements kernels look at.
func useNumbers[T Number](c *call, name string, b *clx.Buffer[T], access clx.Access) array {
	a := use(c, name, b, access)
	c.needType(name, a.typ)
	return a
}

func (c *call) needType(name string, t ctype) {
	if c.err == nil && t == doubleType && !c.shape.doubles {
		c.refuse(errors.ErrUnsupported, "unsupported: %s is of float64, and %s has no cl_khr_fp64; use float32", name, c.q.Device())
	}
}

// as returns a with its elements seen as another type of the same size.
func (a array) as(t ctype) array {
	a.typ = t
	return a
}

func (c *call) needSameLength(a, b array) {
	if a.n != b.n {
		c.refuse(abi.CL_INVALID_VALUE, "%s has %d elements and %s has %d; they must have as many", a.name, a.n, b.name, b.n)
	}
}

// needApart refuses arrays that share memory.
func (c *call) needApart(a, b array) {
	if c.overlap(a, b) {
		c.refuse(abi.CL_MEM_COPY_OVERLAP, "%s and %s overlap", a.name, b.name)
	}
}

// needApartOrSame is needApart for work that can be done in place.
func (c *call) needApartOrSame(a, b array) {
	if a.bytes.Handle() != b.bytes.Handle() && c.overlap(a, b) {
		c.refuse(abi.CL_MEM_COPY_OVERLAP, "%s and %s overlap; to work in place, pass the same buffer as both", a.name, b.name)
	}
}

func (c *call) overlap(a, b array) bool {
	if c.err != nil || a.n == 0 || b.n == 0 {
		return false
	}
	rootA, fromA := c.locate(a.bytes)
	rootB, fromB := c.locate(b.bytes)
	return rootA == rootB && fromA < fromB+b.bytes.Size() && fromB < fromA+a.bytes.Size()
}

// locate returns the allocation that b lies in, and its offset there.
func (c *call) locate(b *clx.Buffer[byte]) (abi.Mem, int) {
	root, err := info.MemAssociatedMemObject.Get(b)
	if c.check(err); root == 0 {
		return b.Handle(), 0
	}
	offset, err := info.MemOffset.Get(b)
	c.check(err)
	return root, offset
}

package algo

import (
	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// A Random names a place in a sequence of random numbers. It has no state, so the same Random gives the same
// numbers again: for new ones, change Stream, or add the number of elements drawn to Offset. They are not for
// cryptography.
//
// The generator is Philox4x32-10. Its key is Seed, and its counter is the number of a 16-byte block followed by
// Stream, all little-endian. Elements take the bytes of the blocks in order.
type Random struct {
	Seed   uint64
	Stream uint64 // selects one of the seed's independent sequences
	Offset int    // how many elements of the sequence to pass over
}

// Uniform enqueues filling dst with uniform random numbers, which are the same on every device. Integers cover the
// whole range of T. Floats lie in [0, 1), and are the top 24 or 53 bits of the integers of their size.
func Uniform[T Number](q *clx.Queue, dst *clx.Buffer[T], r Random, opts ...clx.Option) error {
	c := begin("uniform", q)
	c.generate(useNumbers(c, "dst", dst, clx.WriteOnly), r, false)
	return c.end(opts)
}

// Normal enqueues filling dst with normal random numbers of mean 0 and standard deviation 1. They are the
// Box-Muller transform of pairs of those of [Uniform], so devices differ in the last bits, and none lies further
// from 0 than 5.8 for float32 or 8.6 for float64.
func Normal[T Float](q *clx.Queue, dst *clx.Buffer[T], r Random, opts ...clx.Option) error {
	c := begin("normal", q)
	c.generate(useNumbers(c, "dst", dst, clx.WriteOnly), r, true)
	return c.end(opts)
}

func (c *call) generate(dst array, r Random, normal bool) {
	if r.Offset < 0 {
		c.refuse(abi.CL_INVALID_VALUE, "the offset %d is negative", r.Offset)
	}
	if c.err != nil {
		return
	}
	t, perBlock := dst.typ.wrapping(), 16/dst.typ.size
	head := define("OUT", t.name) + defineInt("BITS", 8*t.size) + defineInt("COUNT", perBlock) + defineInt("NORMAL", bit(normal))
	if t.digits > 0 {
		head += defineInt("DIGITS", t.digits)
	}
	p := c.program(source{head, "philox.cl random.cl", c.shape.flatGroup, 1})
	block, skip := r.Offset/perBlock, r.Offset%perBlock
	c.launch(p, "generate", ceilDiv(skip+dst.n, perBlock*p.group),
		clx.Args{dst.bytes, uint64(dst.n), r.Seed, r.Stream, uint64(block), uint64(skip)})
}

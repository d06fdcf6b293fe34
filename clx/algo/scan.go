package algo

import "github.com/opencl/opencl/clx"

// InclusiveSum enqueues setting each element of dst to the sum of those of src up to and including its index, added
// as [Sum] adds. dst can be src.
func InclusiveSum[T Number](q *clx.Queue, dst, src *clx.Buffer[T], opts ...clx.Option) error {
	return scan(begin("inclusive sum", q), dst, src, addition(ctypeOf[T]().wrapping()), false, opts)
}

// ExclusiveSum is [InclusiveSum] for the elements before each index, so that dst starts with 0.
func ExclusiveSum[T Number](q *clx.Queue, dst, src *clx.Buffer[T], opts ...clx.Option) error {
	return scan(begin("exclusive sum", q), dst, src, addition(ctypeOf[T]().wrapping()), true, opts)
}

// InclusiveScan is [InclusiveSum] with an operator and its identity, as [Reduce] takes them.
func InclusiveScan[T Number](q *clx.Queue, dst, src *clx.Buffer[T], op string, identity T, opts ...clx.Option) error {
	c := begin("inclusive scan", q)
	return scan(c, dst, src, custom(c, op, identity), false, opts)
}

// ExclusiveScan is [InclusiveScan] for the elements before each index, so that dst starts with identity.
func ExclusiveScan[T Number](q *clx.Queue, dst, src *clx.Buffer[T], op string, identity T, opts ...clx.Option) error {
	c := begin("exclusive scan", q)
	return scan(c, dst, src, custom(c, op, identity), true, opts)
}

func scan[T Number](c *call, dst, src *clx.Buffer[T], op operator, exclusive bool, opts []clx.Option) error {
	out, in := useNumbers(c, "dst", dst, clx.WriteOnly), useNumbers(c, "src", src, clx.ReadOnly)
	c.needSameLength(out, in)
	c.needApartOrSame(out, in)
	c.scan(out, in, op, exclusive)
	return c.end(opts)
}

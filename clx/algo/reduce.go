package algo

import "github.com/opencl/opencl/clx"

// Sum returns the sum of the elements, which is 0 if there are none. Integers wrap around as they do in Go. Floats
// are added in an order that depends on the device and the length, and is the same each time.
func Sum[T Number](q *clx.Queue, src *clx.Buffer[T], opts ...clx.Option) (T, error) {
	return reduce(begin("sum", q), src, addition(ctypeOf[T]().wrapping()), opts)
}

// Reduce returns all the elements combined by op, an expression of a and b such as "a * b", or identity if there
// are none. op must be associative, and identity must leave any value as it is when combined with it. op need not
// be commutative: a always stands for earlier elements than b.
func Reduce[T Number](q *clx.Queue, src *clx.Buffer[T], op string, identity T, opts ...clx.Option) (T, error) {
	c := begin("reduce", q)
	return reduce(c, src, custom(c, op, identity), opts)
}

func reduce[T Number](c *call, src *clx.Buffer[T], op operator, opts []clx.Option) (T, error) {
	return decode[T](c.endReduced(c.foldOf(useNumbers(c, "src", src, clx.ReadOnly), op), opts))
}

// Dot returns the sum of the products of the elements of x and y, added as [Sum] adds.
func Dot[T Number](q *clx.Queue, x, y *clx.Buffer[T], opts ...clx.Option) (T, error) {
	c, t := begin("dot", q), ctypeOf[T]().wrapping()
	a, b := useNumbers(c, "x", x, clx.ReadOnly), useNumbers(c, "y", y, clx.ReadOnly)
	c.needSameLength(a, b)
	// Without the 1u, C would multiply two ushorts as ints, which can overflow.
	products := evaluate(a.n, t.name, "1u * x * y", a.as(t).named("x"), b.as(t).named("y"))
	return decode[T](c.endReduced(c.fold(products, addition(t), ""), opts))
}

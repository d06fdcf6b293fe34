package algo

import "github.com/opencl/opencl/clx"

// Map enqueues setting each element of dst to the value of expr, converted to T as C converts. The buffers of vars
// can have other element types than dst, and dst itself can be one of them.
func Map[T Number](q *clx.Queue, dst *clx.Buffer[T], expr string, vars Vars, opts ...clx.Option) error {
	c := begin("map", q)
	out := useNumbers(c, "dst", dst, clx.WriteOnly)
	inputs := c.inputs(vars, out)
	for _, in := range inputs {
		c.needApartOrSame(out, in.array)
	}
	e := evaluate(out.n, out.typ.name, c.fromUser(expr), inputs...)
	if c.err == nil {
		p := c.program(source{e.code + define("OUT", out.typ.name), "map.cl", c.shape.flatGroup, c.shape.flatItems})
		c.launch(p, "map", ceilDiv(out.n, p.group*c.shape.flatItems), append(clx.Args{out.bytes, uint64(out.n)}, e.args...))
	}
	return c.end(opts)
}

package algo

import (
	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// Filter copies the elements of src for which expr is true to the start of dst, in their order, and returns their
// number. In expr, x is the element of src; vars can be nil. The rest of dst stays as it was. dst must be as long
// as src, and cannot be src or one of vars.
func Filter[T Number](q *clx.Queue, dst, src *clx.Buffer[T], expr string, vars Vars, opts ...clx.Option) (int, error) {
	c := begin("filter", q)
	out, in := useNumbers(c, "dst", dst, clx.WriteOnly), useNumbers(c, "src", src, clx.ReadOnly)
	c.needSameLength(out, in)
	c.needApart(out, in)
	if _, taken := vars["x"]; taken {
		c.refuse(abi.CL_INVALID_VALUE, "the variable name x is taken by the element of src")
	}
	inputs := c.inputs(vars, in)
	for _, v := range inputs {
		c.needApart(out, v.array)
	}

	// A scan of ones and zeros gives each element that is kept its place.
	kept := evaluate(in.n, "bool", c.fromUser(expr), append([]input{in.named("x")}, inputs...)...)
	f := c.fold(kept, addition(ulongType), define("OUT", out.typ.name)+defineInt("COMPACTS", 1))
	counts := c.runningTotals(f)
	c.scanSpans(out, f, counts, true)
	n, err := decode[int64](c.endWith(counts, counts.n-1, opts))
	return int(n), err
}

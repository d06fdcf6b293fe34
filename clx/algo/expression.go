package algo

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// Vars give names to the inputs of an expression. A value is a [Number]; an int, which becomes a long; or a
// *[clx.Buffer] of a Number, whose name then stands for its current element. The name i is taken: it is that
// element's index, a long.
type Vars map[string]any

// An input is a variable of an expression: an array, or a scalar with only the array's name and type.
type input struct {
	array
	scalar any
}

func (a array) named(name string) input {
	a.name = name
	return input{array: a}
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// inputs checks vars, whose buffers must be as long as like, and returns them in the order of their names.
func (c *call) inputs(vars Vars, like array) []input {
	var list []input
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if !identifier.MatchString(name) {
			c.refuse(abi.CL_INVALID_VALUE, "the variable name %q is not an identifier", name)
		} else if name == "i" {
			c.refuse(abi.CL_INVALID_VALUE, "the variable name i is taken by the index")
		}
		in := c.input(name, vars[name])
		if in.scalar == nil {
			c.needSameLength(like, in.array)
		}
		list = append(list, in)
	}
	return list
}

func (c *call) input(name string, v any) input {
	if n, ok := v.(int); ok {
		v = int64(n)
	}
	for _, try := range inputTypes {
		if in, ok := try(c, name, v); ok {
			return in
		}
	}
	c.refuse(abi.CL_INVALID_ARG_VALUE, "%s is of type %T, but must be a number or a buffer of numbers", name, v)
	return input{}
}

var inputTypes = [...]func(*call, string, any) (input, bool){
	inputOf[float32], inputOf[float64], inputOf[int8], inputOf[int16], inputOf[int32], inputOf[int64],
	inputOf[uint8], inputOf[uint16], inputOf[uint32], inputOf[uint64],
}

func inputOf[T Number](c *call, name string, v any) (input, bool) {
	switch v := v.(type) {
	case T:
		c.needType(name, ctypeOf[T]())
		return input{array{name: name, typ: ctypeOf[T]()}, v}, true
	case *clx.Buffer[T]:
		return input{array: useNumbers(c, name, v, clx.ReadOnly)}, true
	}
	return input{}, false
}

// usersExpression stands for the one expression that a call has from the user. As a file of its own, that is what
// diagnostics point into.
const usersExpression = "\n#include \"expression\"\n"

// fromUser keeps expr as the call's expression, and returns what stands for it in a function.
func (c *call) fromUser(expr string) string {
	if c.expression = strings.TrimRight(expr, " \t\r\n"); c.expression == "" {
		c.refuse(abi.CL_INVALID_VALUE, "the expression is empty")
	}
	if strings.Contains(expr, "//") {
		c.expression += "\n"
	}
	c.expression += ")" // here, so that an expression that breaks off is blamed for it
	return usersExpression
}

// function returns a function of OpenCL C that evaluates expr.
func function(result, name, params, expr string) string {
	if expr != usersExpression {
		expr += ")"
	}
	return result + " " + name + "(" + params + ") { return (" + expr + "; }\n"
}

// elements are the values of an expression at each of n indexes.
type elements struct {
	n    int
	code string // defines the macros INPUTS and LOAD
	args clx.Args
}

// evaluate returns the values of expr as the type result.
func evaluate(n int, result, expr string, inputs ...input) elements {
	e := elements{n: n}
	params, kernelParams, loads := "const long i", "", "i"
	for k, in := range inputs {
		params += ", const " + in.typ.name + " " + in.name
		name := "in" + strconv.Itoa(k)
		if in.scalar != nil {
			kernelParams += ", " + in.typ.name + " " + name
			loads += ", " + name
			e.args = append(e.args, in.scalar)
		} else {
			kernelParams += ", global const " + in.typ.name + " *" + name
			loads += ", " + name + "[i]"
			e.args = append(e.args, in.bytes)
		}
	}
	e.code = function(result, "algo_element", params, expr) +
		define("INPUTS", kernelParams) + define("LOAD(i)", "algo_element("+loads+")")
	return e
}

// elementsOf returns the elements of a as they are.
func elementsOf(a array) elements { return evaluate(a.n, a.typ.name, "x", a.named("x")) }

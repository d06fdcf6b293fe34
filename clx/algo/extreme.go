package algo

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// Min returns the least element, as [slices.Min] does: it is NaN if any is, and -0 is less than 0. An empty buffer
// is an error.
func Min[T Number](q *clx.Queue, src *clx.Buffer[T], opts ...clx.Option) (T, error) {
	return extreme(begin("min", q), src, 0, opts)
}

// Max is [Min] for the greatest element. It too is NaN if any element is.
func Max[T Number](q *clx.Queue, src *clx.Buffer[T], opts ...clx.Option) (T, error) {
	return extreme(begin("max", q), src, reversed, opts)
}

// MinIndex returns the first index of the element that [Min] returns.
func MinIndex[T Number](q *clx.Queue, src *clx.Buffer[T], opts ...clx.Option) (int, error) {
	return extremeIndex(begin("min index", q), src, 0, opts)
}

// MaxIndex returns the first index of the element that [Max] returns.
func MaxIndex[T Number](q *clx.Queue, src *clx.Buffer[T], opts ...clx.Option) (int, error) {
	return extremeIndex(begin("max index", q), src, reversed, opts)
}

// reversed is the flip that makes the greatest number rank lowest.
const reversed = ^uint64(0)

// rankCode defines algo_rank for numbers of type t.
func rankCode(t ctype) string {
	code := define("KEY", unsigned(t.size).name) + define("SIGN", fmt.Sprintf("((KEY)%#xUL)", t.signBit()))
	if t.digits > 0 {
		code += define("INFINITE", fmt.Sprintf("((KEY)%#xUL)", t.signBit()-1<<(t.digits-1)))
	}
	return code + rankFile
}

var rankFile = kernelFile("rank.cl")

func least(t ctype) operator { return operator{typ: t, expr: "b < a ? b : a"} }

// endLeast ends the call with the combination of expr, which is in terms of the bits x of an element.
func (c *call) endLeast(src array, flip uint64, expr string, op operator, opts []clx.Option) ([]byte, error) {
	if src.n == 0 {
		c.refuse(abi.CL_INVALID_VALUE, "src is empty")
	}
	op.identity, op.commutes = bytes.Repeat([]byte{0xff}, op.typ.size), true
	x := src.as(unsigned(src.typ.size)).named("x")
	e := evaluate(src.n, op.typ.name, expr, x, input{array{name: "flip", typ: ulongType}, flip})
	e.code = rankCode(src.typ) + e.code
	return c.endReduced(c.fold(e, op, ""), opts)
}

func extreme[T Number](c *call, src *clx.Buffer[T], flip uint64, opts []clx.Option) (T, error) {
	t := ctypeOf[T]()
	raw, err := c.endLeast(useNumbers(c, "src", src, clx.ReadOnly), flip, "algo_rank(x, flip)", least(unsigned(t.size)), opts)

	// Undo algo_rank. Rank 0 of a float comes out as a NaN.
	var word [8]byte
	copy(word[:], raw)
	bits := binary.LittleEndian.Uint64(word[:]) ^ flip
	if t.digits > 0 && bits&t.signBit() == 0 {
		bits = ^bits
	} else {
		bits ^= t.signBit()
	}
	return decode[T](binary.LittleEndian.AppendUint64(nil, bits), err)
}

func extremeIndex[T Number](c *call, src *clx.Buffer[T], flip uint64, opts []clx.Option) (int, error) {
	a := useNumbers(c, "src", src, clx.ReadOnly)
	if a.typ.size <= 4 && uint64(a.n) <= 1<<32 { // rank and index fit one number, which is several times faster
		index, err := decode[uint32](c.endLeast(a, flip, "(ulong)algo_rank(x, flip) << 32 | i", least(ulongType), opts))
		return int(index), err
	}
	first := operator{typ: ctype{name: "ulong2", size: 16}, expr: "b.x < a.x || (b.x == a.x && b.y < a.y) ? b : a"}
	raw, err := c.endLeast(a, flip, "(ulong2)((ulong)algo_rank(x, flip), (ulong)i)", first, opts)
	index, err := decode[int64](raw[8:], err)
	return int(index), err
}

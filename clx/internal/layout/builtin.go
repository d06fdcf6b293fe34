// Package layout relates Go types to OpenCL C types, and refuses those whose bytes a kernel would misread.
package layout

import (
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/opencl/opencl/abi"
)

// A Scalar is one of OpenCL C's scalar types. Zero is none.
type Scalar uint8

// The scalar types. The integers come first, each signed one before its unsigned twin.
const (
	Char Scalar = iota + 1
	Uchar
	Short
	Ushort
	Int
	Uint
	Long
	Ulong
	Half
	Float
	Double
)

var scalars = [...]struct {
	name, goName string
	kind         reflect.Kind
	size         int
}{
	Char:   {"char", "int8", reflect.Int8, 1},
	Uchar:  {"uchar", "uint8", reflect.Uint8, 1},
	Short:  {"short", "int16", reflect.Int16, 2},
	Ushort: {"ushort", "uint16", reflect.Uint16, 2},
	Int:    {"int", "int32", reflect.Int32, 4},
	Uint:   {"uint", "uint32", reflect.Uint32, 4},
	Long:   {"long", "int64", reflect.Int64, 8},
	Ulong:  {"ulong", "uint64", reflect.Uint64, 8},
	Half:   {"half", "abi.Half", reflect.Uint16, 2},
	Float:  {"float", "float32", reflect.Float32, 4},
	Double: {"double", "float64", reflect.Float64, 8},
}

// A Builtin is a scalar or vector type of OpenCL C. The zero Builtin stands for any other type.
type Builtin struct {
	Scalar Scalar
	Lanes  uint8 // 1 for a scalar
}

// Known reports whether b is a built-in type.
func (b Builtin) Known() bool { return b.Scalar != 0 }

// Size returns the size in bytes, which is also the alignment. Three lanes take the room of four.
func (b Builtin) Size() int {
	if b.Lanes == 3 {
		return 4 * scalars[b.Scalar].size
	}
	return int(b.Lanes) * scalars[b.Scalar].size
}

// String returns the name in OpenCL C.
func (b Builtin) String() string {
	if b.Lanes > 1 {
		return scalars[b.Scalar].name + strconv.Itoa(int(b.Lanes))
	}
	return scalars[b.Scalar].name
}

// GoName returns the name of the Go type to use for b.
func (b Builtin) GoName() string {
	if b.Lanes > 1 {
		name := b.String()
		return "abi." + strings.ToUpper(name[:1]) + name[1:]
	}
	return scalars[b.Scalar].goName
}

// IsInteger reports whether b is a scalar integer type.
func (b Builtin) IsInteger() bool { return b.Lanes == 1 && b.Scalar <= Ulong }

// Holds reports whether the integer type b can represent v.
func (b Builtin) Holds(v int64) bool {
	bits := 8 * scalars[b.Scalar].size
	if b.Scalar%2 == 0 {
		return v >= 0 && v>>bits == 0
	}
	return v>>(bits-1) == 0 || v>>(bits-1) == -1
}

// Serves reports whether an array of b can be given for a pointer to elem: the same type, scalars for vectors
// of them, or vectors without padding for their scalars.
func (b Builtin) Serves(elem Builtin) bool {
	return b.Scalar == elem.Scalar && (b.Lanes == elem.Lanes || b.Lanes == 1 || elem.Lanes == 1 && b.Lanes != 3)
}

// Some compilers report a vector by its definition, and unsigned types in two words.
var typeName = regexp.MustCompile(`^(unsigned |signed )?([a-z]+)(?: __attribute__\(\(ext_vector_type\()?(2|3|4|8|16)?(?:\)\)\))?$`)

// Parse returns the built-in type that a driver calls name, or the zero Builtin.
func Parse(name string) Builtin {
	m := typeName.FindStringSubmatch(name)
	if m == nil {
		return Builtin{}
	}
	if m[1] == "unsigned " {
		m[2] = "u" + m[2]
	}
	lanes, _ := strconv.Atoi(m[3])
	for s := Char; s <= Double; s++ {
		if scalars[s].name == m[2] {
			return Builtin{s, uint8(max(lanes, 1))}
		}
	}
	return Builtin{}
}

var half = reflect.TypeFor[abi.Half]()

// builtinOf returns the built-in type that the Go type t is: a number, or an array of as many numbers as a
// vector has lanes.
func builtinOf(t reflect.Type) Builtin {
	if t.Kind() == reflect.Array {
		b := builtinOf(t.Elem())
		switch n := t.Len(); {
		case b.Lanes != 1:
		case isVector(t) && strings.HasSuffix(t.Name(), "3"):
			return Builtin{b.Scalar, 3}
		case n == 2 || n == 4 || n == 8 || n == 16:
			return Builtin{b.Scalar, uint8(n)}
		}
		return Builtin{}
	}
	if t == half {
		return Builtin{Half, 1}
	}
	for s := Char; s <= Double; s++ {
		if scalars[s].kind == t.Kind() {
			return Builtin{s, 1}
		}
	}
	return Builtin{}
}

// isVector reports whether t is one of abi's vector types. Inside a struct only those are vectors; other
// arrays are C arrays.
func isVector(t reflect.Type) bool { return t.Kind() == reflect.Array && t.PkgPath() == half.PkgPath() }

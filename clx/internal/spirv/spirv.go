// Package spirv checks the frame of a SPIR-V module and sets its specialization constants. It is no validator:
// it catches the wrong file and the truncated one, on which drivers crash.
package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// MaxSize is the limit on a module's bytes.
const MaxSize = 256 << 20

const (
	magic       = 0x07230203
	headerWords = 5

	opMemoryModel       = 14
	opEntryPoint        = 15
	opTypeBool          = 20
	opTypeInt           = 21
	opTypeFloat         = 22
	opSpecConstantTrue  = 48
	opSpecConstantFalse = 49
	opSpecConstant      = 50
	opFunction          = 54
	opFunctionEnd       = 56
	opDecorate          = 71

	decorationSpecID  = 1
	memoryModelOpenCL = 2
)

// A Module is a copy of a module's words.
type Module struct {
	Words        []uint32
	Major, Minor int
	AddressBits  int

	constants map[uint32][]constant // by specialization ID
}

// A Type is the type of a constant: "bool", or "int" or "float" and a width, as in "int32". Kernels' integer
// types have no sign.
type Type string

type constant struct {
	typ   Type
	words []uint32 // its instruction, within Module.Words
}

// Parse reads a module of either byte order.
func Parse(data []byte) (*Module, error) {
	var order binary.ByteOrder = binary.LittleEndian
	switch {
	case len(data) > MaxSize:
		return nil, fmt.Errorf("the module exceeds the limit of %d MiB", MaxSize>>20)
	case len(data) >= 4 && binary.BigEndian.Uint32(data) == magic:
		order = binary.BigEndian
	case len(data) < 4 || order.Uint32(data) != magic:
		return nil, errors.New("this is not a binary SPIR-V module: it lacks the magic number")
	}
	if len(data)%4 != 0 || len(data) < 4*headerWords {
		return nil, errTruncated
	}
	m := &Module{Words: make([]uint32, len(data)/4), constants: map[uint32][]constant{}}
	for i := range m.Words {
		m.Words[i] = order.Uint32(data[4*i:])
	}
	if m.Words[1]&0xff0000ff != 0 || m.Words[3] == 0 || m.Words[4] != 0 {
		return nil, errors.New("the module's header is damaged")
	}
	m.Major, m.Minor = int(m.Words[1]>>16), int(m.Words[1]>>8&0xff)
	return m, m.walk()
}

var errTruncated = errors.New("the module is truncated or damaged")

func (m *Module) walk() error {
	types, specIDs := map[uint32]Type{}, map[uint32]uint32{}
	undefined := map[uint32]bool{} // entry points whose function has not come yet
	var op uint32
	for rest := m.Words[headerWords:]; len(rest) > 0; {
		n := int(rest[0] >> 16)
		if n == 0 || n > len(rest) {
			return errTruncated
		}
		w := rest[:n]
		switch op, rest = w[0]&0xffff, rest[n:]; {
		case op == opMemoryModel && n == 3:
			if w[2] != memoryModelOpenCL || w[1] != 1 && w[1] != 2 {
				return errors.New("the module is a shader for Vulkan or OpenGL, not an OpenCL kernel")
			}
			m.AddressBits = 32 * int(w[1])
		case op == opEntryPoint && n > 2:
			undefined[w[2]] = true
		case op == opFunction && n > 2:
			delete(undefined, w[2])
		case op == opDecorate && n == 4 && w[2] == decorationSpecID:
			specIDs[w[1]] = w[3]
		case op == opTypeBool && n == 2:
			types[w[1]] = "bool"
		case op == opTypeInt && n > 2:
			types[w[1]] = Type(fmt.Sprint("int", w[2]))
		case op == opTypeFloat && n > 2:
			types[w[1]] = Type(fmt.Sprint("float", w[2]))
		case op >= opSpecConstantTrue && op <= opSpecConstant && n > 2:
			if id, ok := specIDs[w[2]]; ok {
				m.constants[id] = append(m.constants[id], constant{types[w[1]], w})
			}
		}
	}
	if m.AddressBits == 0 || op != opFunctionEnd || len(undefined) > 0 {
		return errTruncated
	}
	return nil
}

// Specialize makes bits the default value of the constant id, provided that it has the type t.
func (m *Module) Specialize(id uint32, t Type, bits uint64) error {
	if m.constants[id] == nil {
		return fmt.Errorf("the module has no specialization constant %d; it has %v", id, slices.Sorted(maps.Keys(m.constants)))
	}
	for _, c := range m.constants[id] {
		switch {
		case c.typ != t:
			return fmt.Errorf("specialization constant %d: got %s, want %s", id, t, c.typ)
		case t == "bool" && bits != 0:
			c.words[0] = c.words[0]&^0xffff | opSpecConstantTrue
		case t == "bool":
			c.words[0] = c.words[0]&^0xffff | opSpecConstantFalse
		default:
			copy(c.words[3:], []uint32{uint32(bits), uint32(bits >> 32)})
		}
	}
	return nil
}

package clx_test

import (
	"fmt"
	"reflect"
	"strings"
	"structs"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

type couple[T any] struct{ A, B T }

type step struct { // also the name of a built-in function
	_    structs.HostLayout
	Tag  uint8
	_    [15]byte
	Pos  abi.Float3
	Wide abi.Long3
}

type awkward struct {
	step
	Grid           [2][3]couple[int16]
	Odd            [3]float32
	local, local_  int32
	Größe, M_PI    uint16
	float4, kernel int8
	_              [0]int64
	Late           uint8
	Inner          struct{ X, Y int64 }
	Halves         couple[abi.Half]
	_              [12]byte
}

func TestDeclareMatchesGo(t *testing.T) {
	c := newContext(t)
	typ := reflect.TypeFor[awkward]()
	want := []uint32{uint32(typ.Size()), uint32(reflect.TypeFor[step]().Size())}
	// Joined declarations share the struct step.
	src := must(clx.Declare[step]())(t) + must(clx.Declare[awkward]())(t) + `
	kernel void measure(global uint *out, global struct awkward *a) {
		*out++ = sizeof *a;
		*out++ = sizeof(struct step);
		a->Grid[1][2].B = a->local__ + a->local_ + a->step.Pos.z + a->Inner.Y;`
	for _, name := range [][2]string{
		{"Pos", "step.Pos"}, {"Wide", "step.Wide"}, {"Grid", "Grid"}, {"Odd", "Odd"}, {"local", "local__"}, {"local_", "local_"},
		{"Größe", "Gru00F6u00DFe"}, {"M_PI", "M_PI_"}, {"float4", "float4_"}, {"kernel", "kernel_"}, {"Late", "Late"},
		{"Inner", "Inner"}, {"Halves", "Halves"},
	} {
		f, _ := typ.FieldByName(name[0])
		want = append(want, uint32(f.Offset), uint32(f.Type.Size()))
		src += fmt.Sprintf("*out++ = (global char *)&a->%s - (global char *)a; *out++ = sizeof a->%[1]s;\n", name[1])
	}
	v := awkward{step: step{Pos: abi.Float3{2: 300}}, local: 1, local_: 20, float4: 2, kernel: 3}
	v.Inner.Y = 4000
	out, in := bufferOf(t, c, make([]uint32, len(want))...), bufferOf(t, c, v)
	check(t, c.Queue().Run(newKernel(t, c, src+"}", "measure"), clx.Global(1), clx.Args{out, in}))
	wantContents(t, out, want...)
	v.Grid[1][2].B = 4321
	wantContents(t, in, v)
}

type tree struct {
	Kids   [2]clx.Pointer[tree]
	List   clx.Pointer[link]
	Row    clx.Pointer[[3]float32]
	Handle clx.Pointer[clx.Pointer[abi.Int2]]
}

func TestDeclarePointers(t *testing.T) {
	src := must(clx.Declare[tree]())(t)
	for _, want := range []string{
		"global struct tree *Kids[2];", "global struct link *List;", "global float (*Row)[3];", "global int2 *global *Handle;", "struct link {",
	} {
		if !strings.Contains(src, want) {
			t.Errorf("no %q in\n%s", want, src)
		}
	}
	c := newContext(t)
	list, row := svmOf(t, c, link{Value: 40}), svmOf(t, c, [3]float32{2: 2})
	nodes := svmOf(t, c, tree{}, tree{List: must(list.Pointer(0))(t), Row: must(row.Pointer(0))(t)})
	check(t, nodes.Write(c.Queue(), 0, []tree{{Kids: [2]clx.Pointer[tree]{1: must(nodes.Pointer(1))(t)}}}))
	k := newKernel(t, c, src+`kernel void follow(global struct tree *t) { t = t->Kids[1]; t->List->Value += (*t->Row)[2]; }`, "follow")
	check(t, k.SetSVMBlocks(list, row))
	check(t, c.Queue().Run(k, clx.Global(1), clx.Args{nodes}))
	wantSVM(t, list, link{Value: 42})
}

func TestDeclareRefusals(t *testing.T) {
	type loose struct{ Count int }
	type toLoose struct{ To clx.Pointer[loose] }
	type trailing struct {
		A int32
		_ structs.HostLayout
	}
	wantError(t, errOf(clx.Declare[int32]()), abi.CL_INVALID_VALUE, "not a named struct")
	wantError(t, errOf(clx.Declare[struct{ A int32 }]()), abi.CL_INVALID_VALUE, "not a named struct")
	wantError(t, errOf(clx.Declare[loose]()), abi.CL_INVALID_VALUE, "field Count")
	wantError(t, errOf(clx.Declare[toLoose]()), abi.CL_INVALID_VALUE, "field Count")
	wantError(t, errOf(clx.Declare[trailing]()), abi.CL_INVALID_VALUE, "put it first")
}

package clx_test

import (
	"slices"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func wantRows[T comparable](t *testing.T, r *clx.Ragged[T], want ...[]T) {
	t.Helper()
	got := must(r.ReadAll(r.Context().Queue()))(t)
	if len(got) != len(want) || r.Len() != len(want) {
		t.Fatalf("got %d rows of %d, want %d", len(got), r.Len(), len(want))
	}
	for i := range got {
		_ = append(got[i], *new(T)) // must not reach the next row
		wantSlice(t, got[i], want[i])
	}
}

func TestRaggedInAKernel(t *testing.T) {
	c := newContext(t)
	k := newKernel(t, c, `kernel void scan(global int *values, global const uint *offsets, global const uint *lengths) {
		global int *row = values + offsets[get_global_id(0)];
		for (uint j = 1; j < lengths[get_global_id(0)]; j++) row[j] += row[j-1];
	}`, "scan")
	for _, aligned := range []bool{false, true} {
		r := must(clx.NewRagged(c, [][]int32{nil, {1, 2, 3}, {}, {4}, {5, 6}, nil}, &clx.RaggedOptions{AlignRows: aligned}))(t)
		check(t, c.Queue().Run(k, clx.Global(r.Len()), clx.Args{r.Values(), r.Offsets(), r.Lengths()}))
		wantRows(t, r, nil, []int32{1, 3, 6}, nil, []int32{4}, []int32{5, 11}, nil)
		if !aligned {
			wantContents(t, r.Values(), 1, 3, 6, 4, 5, 11)
			wantError(t, errOf(r.Row(1)), abi.CL_MISALIGNED_SUB_BUFFER_OFFSET, "AlignRows")
		}
	}
}

func TestRaggedRows(t *testing.T) {
	c := newContext(t)
	rows := [][][3]int32{{{1, 2, 3}}, nil, {{4, 5, 6}, {7, 8, 9}}, nil}
	r := must(clx.NewRagged(c, rows, &clx.RaggedOptions{AlignRows: true}))(t)
	for i, row := range rows {
		wantContents(t, must(r.Row(i))(t), row...)
	}
	row := must(r.Row(2))(t)
	check(t, row.Write(c.Queue(), 1, [][3]int32{{70, 80, 90}}))
	rows[2][1] = [3]int32{70, 80, 90}
	wantRows(t, r, rows...)
	wantError(t, errOf(r.Row(4)), abi.CL_INVALID_VALUE, "out of bounds")
	wantError(t, errOf(r.Row(-1)), abi.CL_INVALID_VALUE, "out of bounds")
	r.Release()
	wantContents(t, row, rows[2]...)
	wantError(t, errOf(r.ReadAll(c.Queue())), clx.ErrReleased)
}

func TestRaggedEdges(t *testing.T) {
	c := newContext(t)
	wantRows(t, must(clx.NewRagged[int32](c, nil, nil))(t))
	wantRows(t, must(clx.NewRagged(c, make([][]int32, 2), nil))(t), nil, nil)
	wantError(t, errOf(clx.NewRagged(c, [][]int{{1}}, nil)), abi.CL_INVALID_VALUE, "int32")
	wantError(t, errOf(clx.NewRagged[int32](nil, nil, nil)), abi.CL_INVALID_CONTEXT, "nil")
	huge := slices.Repeat([][]byte{make([]byte, 1<<20)}, 1<<12+1)
	wantError(t, errOf(clx.NewRagged(c, huge, nil)), abi.CL_INVALID_BUFFER_SIZE, "limit")

	var none *clx.Ragged[int32]
	none.Release()
	wantError(t, errOf(none.ReadAll(c.Queue())), abi.CL_INVALID_MEM_OBJECT, "nil")
}

package clx_test

import (
	"math"
	"slices"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

func TestRoundUp(t *testing.T) {
	for r, want := range map[clx.Range]clx.Range{
		clx.Global(1000, 16, 1).Local(64, 16, 2): clx.Global(1024, 16, 2).Local(64, 16, 2),
		clx.Global(0).Local(8):                   clx.Global(0).Local(8),
		clx.Global(7):                            clx.Global(7),
		clx.Global(-7).Local(4):                  clx.Global(-7).Local(4),
		clx.Global(math.MaxInt).Local(8):         clx.Global(math.MaxInt).Local(8),
	} {
		if got := r.RoundUp(); got != want {
			t.Errorf("%v rounds to %v, want %v", r, got, want)
		}
	}
}

func TestSuggestedSizesRun(t *testing.T) {
	c := newContext(t)
	p := must(c.Build(`kernel void mark(global int *v, int w, int h) {
		if (get_global_id(0) < w && get_global_id(1) < h) v[get_global_id(1) * w + get_global_id(0)] += 1;
	}
	kernel __attribute__((reqd_work_group_size(2, 4, 1))) void fixed(int n) {}`, nil))(t)
	mark := must(p.NewKernel("mark"))(t)
	for _, size := range [][]int{{1, 1}, {101, 53}} {
		local, v := must(mark.SuggestLocal(nil, size...))(t), bufferOf(t, c, make([]int32, size[0]*size[1])...)
		check(t, c.Queue().Run(mark, clx.Global(size...).Local(local...).RoundUp(), clx.Args{v, int32(size[0]), int32(size[1])}))
		wantContents(t, v, slices.Repeat([]int32{1}, v.Len())...)
	}
	most := must(clx.WorkGroupInfo[int](abi.CL_KERNEL_WORK_GROUP_SIZE).Get(mark, nil))(t)
	if local := must(mark.SuggestLocal(nil, 1<<24))(t); local[0] < min(64, most) {
		t.Errorf("a large range gets groups of %v", local)
	}
	wantError(t, errOf(mark.SuggestLocal(nil)), abi.CL_INVALID_WORK_DIMENSION)
	testenv.NeedKernelResources(t)
	wantSlice(t, must(must(p.NewKernel("fixed"))(t).SuggestLocal(nil, 100, 100))(t), []int{2, 4})
}

package misusetest

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// Some drivers count in 32 bits, and would run part of a huge launch. Each launch here waits for an event that then
// fails, since a whole one takes minutes.
func TestHugeLaunches(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("an int has 32 bits")
	}
	const big = math.MaxInt>>31 + 1 // 2^32
	c := newContext(t)
	k, b := must(must(c.Build(source, nil)).NewKernel("touch")), must(clx.NewBufferFrom(c, []uint32{0}, nil))
	platform := c.Devices()[0].Platform().Name()
	narrowItems := platform == "rusticl" || platform == "Clover" || platform == "Intel(R) OpenCL"
	narrowGroups := narrowItems || strings.HasPrefix(platform, "Portable")
	gate := must(c.NewUserEvent())
	for r, refused := range map[clx.Range]bool{
		clx.Global(big/2 - 64).Local(64):       false,
		clx.Global(big / 2).Local(64):          narrowItems,
		clx.Global(big).Local(1):               narrowGroups,
		clx.Global(big + 15):                   narrowGroups,
		clx.Global(1<<16, 1<<16+1).Local(1, 1): narrowGroups,
		clx.Global(big + 64).Local(64):         narrowItems,
		clx.Global(4).Offset(big):              narrowItems,
		clx.Global(1<<16, 1<<16, 1<<16):        true,
	} {
		err := c.Queue().Run(k, r, clx.Args{b}, clx.After(gate.Event))
		if refused && !errors.Is(err, abi.CL_INVALID_GLOBAL_WORK_SIZE) && !errors.Is(err, abi.CL_INVALID_GLOBAL_OFFSET) || !refused && err != nil {
			t.Errorf("range %v: got %v, want a refusal: %v", r, err, refused)
		}
	}
	must(0, gate.Fail(errMeant))
	if err := c.Queue().Finish(); !errors.Is(err, errMeant) {
		t.Errorf("Finish gave %v", err)
	}
}

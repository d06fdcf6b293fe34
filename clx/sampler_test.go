package clx_test

import (
	"math"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func TestSamplers(t *testing.T) {
	for name, version := range map[string]abi.Version{"newest": math.MaxUint32, "1.1": abi.MakeVersion(1, 1, 0)} {
		t.Run(name, func(t *testing.T) {
			c := imageContext(t)
			k, out := newKernel(t, c, imageKernels, "sample"), bufferOf(t, c, abi.Float4{})
			clx.LimitVersion(t, c, version)
			im := must(clx.NewImageFrom(c, clx.Image2D(4, 1), rgbaFloat, []abi.Float4{{10}, {20}, {30}, {40}}, nil))(t)
			for _, test := range []struct {
				o       clx.SamplerOptions
				x, want float32
			}{
				{clx.SamplerOptions{}, 1.9, 20},
				{clx.SamplerOptions{}, 4.5, 0},
				{clx.SamplerOptions{Addressing: abi.CL_ADDRESS_CLAMP_TO_EDGE}, 4.5, 40},
				{clx.SamplerOptions{Filter: abi.CL_FILTER_LINEAR}, 2, 25},
				{clx.SamplerOptions{Normalized: true}, 0.6, 30},
				{clx.SamplerOptions{Normalized: true, Addressing: abi.CL_ADDRESS_REPEAT}, 1.3, 20},
				{clx.SamplerOptions{Normalized: true, Addressing: abi.CL_ADDRESS_MIRRORED_REPEAT}, 1.3, 30},
			} {
				s := must(c.NewSampler(&test.o))(t)
				check(t, c.Queue().Run(k, clx.Global(1), clx.Args{im, s, test.x, out}))
				s.Release()
				if got := must(out.ReadAll(c.Queue()))(t)[0][0]; got != test.want {
					t.Errorf("%+v at %v: got %v, want %v", test.o, test.x, got, test.want)
				}
			}
		})
	}
}

func TestSamplerRefusals(t *testing.T) {
	c := imageContext(t)
	wantError(t, errOf(c.NewSampler(&clx.SamplerOptions{Addressing: abi.CL_ADDRESS_REPEAT})), abi.CL_INVALID_VALUE, "Normalized")
	wantError(t, errOf(c.NewSampler(&clx.SamplerOptions{Addressing: abi.CL_FILTER_LINEAR})), abi.CL_INVALID_VALUE, "addressing mode")
	wantError(t, errOf(c.NewSampler(&clx.SamplerOptions{Filter: 1})), abi.CL_INVALID_VALUE, "filter mode")
	k, s := newKernel(t, c, imageKernels, "sample"), must(c.NewSampler(nil))(t)
	wantError(t, k.SetArgs(1, uint64(1)), abi.CL_INVALID_ARG_VALUE, "want *clx.Sampler")
	wantError(t, k.SetArgs(1, new(clx.Sampler)), abi.CL_INVALID_ARG_VALUE, "nil")
	wantError(t, k.SetArgs(0, s), abi.CL_INVALID_ARG_VALUE, "want *clx.Image")
	wantError(t, k.SetArgs(1, must(newContext(t).NewSampler(nil))(t)), abi.CL_INVALID_CONTEXT)
	s.Release()
	wantError(t, k.SetArgs(1, s), clx.ErrReleased, "sampler")
}

func TestImportSampler(t *testing.T) {
	c := imageContext(t)
	s := must(c.NewSampler(&clx.SamplerOptions{Filter: abi.CL_FILTER_LINEAR}))(t)
	wantError(t, errOf(newContext(t).ImportSampler(s.Handle())), abi.CL_INVALID_CONTEXT, "another context")
	wantError(t, errOf(c.ImportSampler(0)), abi.CL_INVALID_SAMPLER, "nil")
	twin := must(c.ImportSampler(s.Handle()))(t)
	s.Release()
	references := must(clx.SamplerInfo[uint32](abi.CL_SAMPLER_REFERENCE_COUNT).Get(twin))(t)
	filter := must(clx.SamplerInfo[abi.FilterMode](abi.CL_SAMPLER_FILTER_MODE).Get(twin))(t)
	if references != 1 || filter != abi.CL_FILTER_LINEAR || twin.Context() != c {
		t.Errorf("got %d references and %v", references, filter)
	}
}

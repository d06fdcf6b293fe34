package main

import (
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/algo"
	"github.com/opencl/opencl/clx/info"
)

//go:embed nbody.cl
var source string

type result struct {
	previous, bodies        []Body // before and after the last step
	firstEnergy, lastEnergy float32
	took                    time.Duration
}

// simulate leaves its objects to the release of c.
func simulate(c *clx.Context, bodies []Body, steps int) (r result, err error) {
	declaration, err := clx.Declare[Body]()
	if err != nil {
		return r, err
	}
	program, err := c.Build("#include \"body.h\"\n#include \"nbody.cl\"", &clx.BuildOptions{
		Headers: map[string]string{"body.h": declaration, "nbody.cl": source},
		Defines: map[string]string{"SOFTENING": fmt.Sprintf("%ef", softening)},
	})
	if err != nil {
		return r, err
	}
	advance, err := program.NewKernel("advance")
	if err != nil {
		return r, err
	}
	q, n := c.Queue(), len(bodies)
	limit, err1 := info.KernelWorkGroupSize.Get(advance, q.Device())
	now, err2 := clx.NewBufferFrom(c, bodies, nil)
	next, err3 := clx.NewBuffer[Body](c, n, nil)
	energy, err4 := clx.NewBuffer[float32](c, n, nil)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return r, err
	}

	group := min(limit, 128)
	all := clx.Global((n + group - 1) / group * group).Local(group)
	began := time.Now()
	for step := range steps {
		if err := q.Run(advance, all, clx.Args{next, energy, now, int32(n), float32(dt), clx.Local[Body](group)}); err != nil {
			return r, err
		}
		now, next = next, now
		if step == 0 {
			if r.firstEnergy, err = algo.Sum(q, energy); err != nil {
				return r, err
			}
		}
	}
	r.lastEnergy, err1 = algo.Sum(q, energy)
	r.took = time.Since(began)
	r.bodies, err2 = now.ReadAll(q)
	r.previous, err3 = next.ReadAll(q)
	return r, errors.Join(err1, err2, err3)
}

package main

import (
	"context"
	_ "embed"
	"errors"
	"math"
	"time"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/algo"
)

//go:embed search.cl
var source string

// batchTime is the aim for one launch. OpenCL cannot stop a kernel, so it is also about how long Ctrl-C takes.
const batchTime = 100 * time.Millisecond

// searchOn works through the ledger on one device. Devices of different platforms cannot share a context, so each
// has its own.
func searchOn(ctx context.Context, d *clx.Device, l *ledger, text string, bits int) error {
	c, err := clx.NewContext(&clx.ContextOptions{Devices: []*clx.Device{d}})
	if err != nil {
		return err
	}
	defer c.Release()
	program, err := c.BuildAsync(source, &clx.BuildOptions{Name: "search.cl", Defines: map[string]string{
		"INITIAL_STATE":   constants(8, math.Sqrt),
		"ROUND_CONSTANTS": constants(64, math.Cbrt),
	}}).Wait(ctx)
	if err != nil {
		return err
	}
	q, items := c.Queue(), min(d.ComputeUnits()*2048, 1<<20)
	search, err1 := program.NewKernel("search")
	block, err2 := clx.NewBufferFrom(c, pad(message(0, text)), nil)
	hits, err3 := clx.NewBuffer[uint32](c, items, nil)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}

	for rounds := 1; ctx.Err() == nil; {
		n := uint64(items * rounds)
		first, ok := l.take(n)
		if !ok {
			return nil
		}
		began := time.Now()
		args := clx.Args{hits, block, first, uint32(rounds), uint64(math.MaxUint64) >> bits}
		if err := q.Run(search, clx.Global(items), args); err != nil {
			return err
		}
		distance, err := algo.Min(q, hits)
		if err != nil {
			return err
		}
		hit := uint64(none)
		if distance != math.MaxUint32 {
			hit = first + uint64(distance)
		}
		l.finish(first, n, hit)
		if time.Since(began) < batchTime/2 {
			rounds = min(2*rounds, 256)
		}
	}
	return ctx.Err()
}

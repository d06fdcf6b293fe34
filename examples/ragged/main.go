// Ragged gives a kernel an array of arrays: each station's readings, of which some stations have none.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/opencl/opencl/clx"
)

const source = `
// One work-item turns one row into its running totals.
kernel void accumulate(global float *values, global const uint *offsets, global const uint *lengths) {
	size_t i = get_global_id(0);
	global float *row = values + offsets[i];
	for (uint j = 1; j < lengths[i]; j++) row[j] += row[j - 1];
}

// This kernel knows nothing of rows.
kernel void scale(global float *v, float by) { v[get_global_id(0)] *= by; }`

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer) error {
	c, err := clx.NewContext(nil)
	if err != nil {
		return err
	}
	defer c.Release()
	program, err := c.Build(source, nil)
	if err != nil {
		return err
	}
	accumulate, err := program.NewKernel("accumulate")
	if err != nil {
		return err
	}
	scale, err := program.NewKernel("scale")
	if err != nil {
		return err
	}

	rain, err := clx.NewRagged(c, [][]float32{{1, 2, 3}, {}, {4}, {5, 6}}, &clx.RaggedOptions{AlignRows: true})
	if err != nil {
		return err
	}
	q := c.Queue()
	if err := q.Run(accumulate, clx.Global(rain.Len()), clx.Args{rain.Values(), rain.Offsets(), rain.Lengths()}); err != nil {
		return err
	}

	// The last station measures in centimetres. AlignRows lets its row be a buffer of its own.
	last, err := rain.Row(rain.Len() - 1)
	if err != nil {
		return err
	}
	if err := q.Run(scale, clx.Global(last.Len()), clx.Args{last, float32(10)}); err != nil {
		return err
	}

	totals, err := rain.ReadAll(q)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, totals)
	return err
}

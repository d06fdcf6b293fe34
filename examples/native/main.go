// Native runs Go funcs as commands of an OpenCL queue.
package main

import (
	"fmt"
	"log"
	"slices"

	"github.com/opencl/opencl/clx"
)

func main() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	if err := showArguments(c); err != nil {
		log.Fatal(err)
	}
	if err := sortBetweenKernels(c); err != nil {
		log.Fatal(err)
	}
}

// showArguments passes one buffer twice, and two numbers, which the func simply captures.
func showArguments(c *clx.Context) error {
	first, err := clx.NewBuffer[byte](c, 4096, nil)
	if err != nil {
		return err
	}
	defer first.Release()
	second, small, large := first, int32(10), int64(10)
	err = c.Queue().RunNative(func(n *clx.Native) error {
		a, b := first.In(n), second.In(n)
		fmt.Printf("buffers of %d and %d bytes, the same memory: %v\n", len(a), len(b), &a[0] == &b[0])
		fmt.Printf("%T %[1]d and %T %[2]d\n", small, large)
		return nil
	}, []clx.Mem{first, second})
	if err != nil {
		return err
	}
	return c.Queue().Finish()
}

const source = `
kernel void scatter(global int *v) { int i = get_global_id(0); v[i] = i * 5 % 8; }
kernel void square(global int *v) { int i = get_global_id(0); v[i] *= v[i]; }`

// sortBetweenKernels enqueues a kernel, a Go stage and another kernel, and waits only for the last result.
func sortBetweenKernels(c *clx.Context) error {
	program, err := c.Build(source, nil)
	if err != nil {
		return err
	}
	scatter, err := program.NewKernel("scatter")
	if err != nil {
		return err
	}
	square, err := program.NewKernel("square")
	if err != nil {
		return err
	}
	v, err := clx.NewBuffer[int32](c, 8, nil)
	if err != nil {
		return err
	}

	q := c.Queue()
	if err := q.Run(scatter, clx.Global(v.Len()), clx.Args{v}); err != nil {
		return err
	}
	err = q.RunNative(func(n *clx.Native) error {
		fmt.Println("Go sorts", v.In(n))
		slices.Sort(v.In(n))
		return nil
	}, []clx.Mem{v})
	if err != nil {
		return err
	}
	if err := q.Run(square, clx.Global(v.Len()), clx.Args{v}); err != nil {
		return err
	}
	result, err := v.ReadAll(q)
	if err != nil {
		return err
	}
	fmt.Println("the device squares that to", result)
	return nil
}

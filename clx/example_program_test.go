package clx_test

import (
	"fmt"
	"log"

	"github.com/opencl/opencl/clx"
)

func ExampleProgram() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	p, err := c.Build(`
		#include "real.h"
		kernel void scale(global real *v) { v[get_global_id(0)] *= FACTOR; }
		kernel void clear(global real *v) { v[get_global_id(0)] = 0; }`,
		&clx.BuildOptions{
			Headers: map[string]string{"real.h": "typedef float real;"},
			Defines: map[string]string{"FACTOR": "2.5f"},
		})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.KernelNames())
	// Output: [clear scale] <nil>
}

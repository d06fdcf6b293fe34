package clx_test

import (
	"fmt"
	"log"

	"github.com/opencl/opencl/clx"
)

// A loop that needs a buffer each time round allocates only once.
func ExamplePool() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	pool, err := c.NewPool(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Release()

	for range 3 {
		b, err := clx.NewBuffer[float32](c, 1000, &clx.BufferOptions{Pool: pool})
		if err != nil {
			log.Fatal(err)
		}
		if err := b.Fill(c.Queue(), 0, b.Len(), 1); err != nil {
			log.Fatal(err)
		}
		if err := c.Queue().Finish(); err != nil {
			log.Fatal(err)
		}
		b.Release() // back to the pool
	}
	stats := pool.Stats()
	fmt.Println(stats.Misses, "allocated,", stats.Hits, "reused")
	// Output: 1 allocated, 2 reused
}

// Pinned memory serves wherever a transfer takes a slice.
func ExampleHostSlice() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	b, err := clx.NewBuffer[float32](c, 3, nil)
	if err != nil {
		log.Fatal(err)
	}
	pinned, err := clx.NewHostSlice[float32](c, 6)
	if err != nil {
		log.Fatal(err)
	}
	defer pinned.Release()

	in, out := pinned.Slice()[:3], pinned.Slice()[3:]
	copy(in, []float32{1, 2, 3})
	if err := b.Write(c.Queue(), 0, in); err != nil {
		log.Fatal(err)
	}
	if err := b.Read(c.Queue(), 0, out); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out)
	// Output: [1 2 3]
}

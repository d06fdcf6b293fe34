package algo_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/algo"
)

// Estimate π from the share of random points that fall inside a circle.
func Example() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	const n = 20000
	x, err1 := clx.NewBuffer[float32](c, n, nil)
	y, err2 := clx.NewBuffer[float32](c, n, nil)
	inside, err3 := clx.NewBuffer[int32](c, n, nil)
	q := c.Queue()
	if err := errors.Join(err1, err2, err3,
		algo.Uniform(q, x, algo.Random{Seed: 1}),
		algo.Uniform(q, y, algo.Random{Seed: 1, Stream: 1}),
		algo.Map(q, inside, "x*x + y*y < 1", algo.Vars{"x": x, "y": y}),
	); err != nil {
		log.Fatal(err)
	}
	count, err := algo.Sum(q, inside)
	fmt.Printf("%.1f %v\n", 4*float64(count)/n, err)
	// Output: 3.1 <nil>
}

// start returns a queue, and a buffer that holds data.
func start[T any](data ...T) (*clx.Queue, *clx.Buffer[T]) {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	return c.Queue(), buffer(c, data...)
}

func buffer[T any](c *clx.Context, data ...T) *clx.Buffer[T] {
	b, err := clx.NewBufferFrom(c, data, nil)
	if err != nil {
		log.Fatal(err)
	}
	return b
}

func ExampleMap() {
	q, y := start[float32](10, 20, 30)
	defer q.Context().Release()
	x := buffer[float32](q.Context(), 1, 2, 3)
	if err := algo.Map(q, y, "a*x + y", algo.Vars{"a": float32(2), "x": x, "y": y}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(y.ReadAll(q))
	// Output: [12 24 36] <nil>
}

func ExampleInclusiveScan() {
	q, b := start[uint32](3, 1, 4, 1, 5, 2)
	defer q.Context().Release()
	if err := algo.InclusiveScan(q, b, b, "max(a, b)", 0); err != nil {
		log.Fatal(err)
	}
	fmt.Println(b.ReadAll(q))
	fmt.Println(algo.Reduce(q, b, "max(a, b)", 0))
	// Output:
	// [3 3 4 4 5 5] <nil>
	// 5 <nil>
}

func ExampleFilter() {
	q, src := start[int32](7, 2, 9, 4, 8)
	defer q.Context().Release()
	dst := buffer(q.Context(), make([]int32, src.Len())...)
	fmt.Println(algo.Filter(q, dst, src, "x > limit", algo.Vars{"limit": 5}))
	fmt.Println(dst.ReadAll(q))
	// Output:
	// 3 <nil>
	// [7 9 8 0 0] <nil>
}

func ExampleSortByKey() {
	q, keys := start[float32](2.5, -1, 2.5, 0)
	defer q.Context().Release()
	values := buffer(q.Context(), []byte("rsto")...)
	if err := algo.SortByKey(q, keys, values); err != nil {
		log.Fatal(err)
	}
	letters, err := values.ReadAll(q)
	fmt.Println(keys.ReadAll(q))
	fmt.Println(string(letters), err)
	// Output:
	// [-1 0 2.5 2.5] <nil>
	// sort <nil>
}

func ExampleRandom() {
	q, b := start[uint32](0, 0, 0)
	defer q.Context().Release()
	for r := (algo.Random{Seed: 0}); r.Offset < 4; r.Offset += b.Len() {
		if err := algo.Uniform(q, b, r); err != nil {
			log.Fatal(err)
		}
		words, err := b.ReadAll(q)
		fmt.Printf("%x %v\n", words, err)
	}
	// Output:
	// [6627e8d5 e169c58d bc57ac4c] <nil>
	// [9b00dbd8 f8e4cca4 5cb200db] <nil>
}

package clx_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/opencl/opencl/clx"
)

// A queue runs its commands in order, while the program goes on.
func ExampleQueue() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	q, err := c.NewQueue(nil) // c.Queue() is enough for a program that needs only one
	if err != nil {
		log.Fatal(err)
	}
	defer q.Release()
	b, err := clx.NewBufferFrom(c, []int32{1, 2, 0, 0, 0, 0}, nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := b.CopyFrom(q, 2, b, 0, 2); err != nil {
		log.Fatal(err)
	}
	if err := b.CopyFrom(q, 4, b, 1, 2); err != nil {
		log.Fatal(err)
	}
	result := make([]int32, b.Len())
	if _, err := b.ReadAsync(q, 0, result); err != nil {
		log.Fatal(err)
	}
	if err := q.Finish(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: [1 2 1 2 2 1]
}

// Go code takes its turn among a queue's commands.
func ExampleQueue_RunNative() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	b, err := clx.NewBufferFrom(c, []int32{3, 1, 2}, nil)
	if err != nil {
		log.Fatal(err)
	}
	sort := func(n *clx.Native) error {
		slices.Sort(b.In(n))
		return nil
	}
	if err := c.Queue().RunNative(sort, []clx.Mem{b}); err != nil {
		log.Fatal(err)
	}
	sorted, err := b.ReadAll(c.Queue())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sorted)
	// Output: [1 2 3]
}

// An event orders the commands of two queues, and tells the program when one has ended.
func ExampleEvent() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	other, err := c.NewQueue(nil)
	if err != nil {
		log.Fatal(err)
	}
	b, err := clx.NewBuffer[int32](c, 3, nil)
	if err != nil {
		log.Fatal(err)
	}

	var filled clx.Event
	if err := b.Fill(c.Queue(), 0, b.Len(), 7, clx.Record(&filled)); err != nil {
		log.Fatal(err)
	}
	defer filled.Release()
	result := make([]int32, b.Len())
	read, err := b.ReadAsync(other, 0, result, clx.After(filled))
	if err != nil {
		log.Fatal(err)
	}
	defer read.Release()
	if err := read.Wait(context.Background()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.Status(), result)
	// Output: complete [7 7 7]
}

// A write is enqueued before its data exists, and held back until it does.
func ExampleUserEvent() {
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	b, err := clx.NewBuffer[int32](c, 3, nil)
	if err != nil {
		log.Fatal(err)
	}
	ready, err := c.NewUserEvent()
	if err != nil {
		log.Fatal(err)
	}
	defer ready.Release()

	data := make([]int32, b.Len())
	if _, err := b.WriteAsync(c.Queue(), 0, data, clx.After(ready.Event)); err != nil {
		log.Fatal(err)
	}
	copy(data, []int32{4, 5, 6})
	if err := ready.Complete(); err != nil {
		log.Fatal(err)
	}
	result, err := b.ReadAll(c.Queue())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
	// Output: [4 5 6]
}

// A timeline has a span for each command. WriteSummary and WriteTrace show their times.
func ExampleTimeline() {
	c, err := clx.NewContext(&clx.ContextOptions{Profiling: true})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()
	b, err := clx.NewBuffer[float32](c, 256, nil)
	if err != nil {
		log.Fatal(err)
	}

	timeline, err := c.StartTimeline()
	if err != nil {
		log.Fatal(err)
	}
	if err := b.Write(c.Queue(), 0, make([]float32, 256)); err != nil {
		log.Fatal(err)
	}
	if err := b.Read(c.Queue(), 0, make([]float32, 16)); err != nil {
		log.Fatal(err)
	}
	if err := timeline.Stop(context.Background()); err != nil {
		log.Fatal(err)
	}
	for _, span := range timeline.Spans() {
		fmt.Println(span.Name, span.Bytes)
	}
	// Unordered output:
	// write buffer 1024
	// read buffer 64
}

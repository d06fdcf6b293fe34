// Pipeline streams batches through a device. One queue moves data while another computes, so that the upload of
// a batch, the work on the one before and the download of the one before that overlap. Ctrl-C stops it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/opencl/opencl/clx"
)

func main() {
	batches := flag.Int("batches", 200, "how many batches to send")
	size := flag.Int("size", 1<<20, "how many values a batch has")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	c, err := clx.NewContext(nil)
	if err != nil {
		log.Fatal(err)
	}
	defer c.Release()

	began, done := time.Now(), 0
	err = stream(ctx, c, *batches, *size, func() { done++ })
	fmt.Printf("%d of %d batches came back right from %v in %v\n", done, *batches, c.Queue().Device(), time.Since(began).Round(time.Millisecond))
	if err != nil {
		log.Fatal(err)
	}
}

const source = `kernel void mix_bits(global uint *v) { size_t i = get_global_id(0); v[i] = (v[i] ^ v[i] >> 15) * 2654435761u; }`

func mixBits(v uint32) uint32 { return (v ^ v>>15) * 2654435761 }

// A lane carries one batch at a time.
type lane struct {
	host     []uint32
	device   *clx.Buffer[uint32]
	computed clx.Event
	arrived  clx.Event
}

// stream sends the batches, and calls checked for each that has come back right.
func stream(ctx context.Context, c *clx.Context, batches, size int, checked func()) error {
	program, err := c.Build(source, nil)
	if err != nil {
		return err
	}
	defer program.Release()
	kernel, err := program.NewKernel("mix_bits")
	if err != nil {
		return err
	}
	defer kernel.Release()
	compute := c.Queue()
	mover, err := c.NewQueue(nil)
	if err != nil {
		return err
	}
	defer mover.Release()
	lanes := make([]lane, 3)
	for i := range lanes {
		if lanes[i].device, err = clx.NewBuffer[uint32](c, size, nil); err != nil {
			return err
		}
		defer lanes[i].device.Release()
		lanes[i].host = make([]uint32, size)
	}

	send := func(batch int, l *lane) error {
		for i := range l.host {
			l.host[i] = uint32(batch*size + i)
		}
		uploaded, err := l.device.WriteAsync(mover, 0, l.host)
		if err != nil {
			return err
		}
		defer uploaded.Release()
		return compute.Run(kernel, clx.Global(size), clx.Args{l.device}, clx.After(uploaded), clx.Record(&l.computed))
	}
	fetch := func(_ int, l *lane) (err error) {
		defer l.computed.Release()
		l.arrived, err = l.device.ReadAsync(mover, 0, l.host, clx.After(l.computed))
		return err
	}
	check := func(batch int, l *lane) error {
		defer l.arrived.Release()
		if err := l.arrived.Wait(ctx); err != nil {
			return err
		}
		for i, got := range l.host {
			if want := mixBits(uint32(batch*size + i)); got != want {
				return fmt.Errorf("batch %d: value %d is %d, want %d", batch, i, got, want)
			}
		}
		checked()
		return ctx.Err()
	}

	// Each step takes three batches one stage further.
	for step := range batches + 2 {
		for lag, stage := range []func(int, *lane) error{send, fetch, check} {
			if batch := step - lag; batch >= 0 && batch < batches {
				if err := stage(batch, &lanes[batch%len(lanes)]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// Multidevice splits one computation over all the devices of all platforms, in proportion to their measured
// speed, and checks the result. With PoCL-Remote the devices can be on other machines.
//
// The computation counts the steps that the Collatz sequence takes from each number to 1.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	"github.com/opencl/opencl/clx"
)

func main() {
	n := flag.Int("n", 1<<22, "how many numbers to start from")
	flag.Parse()
	devices, err := clx.Devices()
	if err != nil {
		log.Fatal(err)
	}
	if err := run(os.Stdout, devices, *n); err != nil {
		log.Fatal(err)
	}
}

const source = `kernel void collatz(global uint *steps, uint first) {
	size_t i = get_global_id(0);
	uint n = 0;
	for (ulong x = first + i; x > 1; n++) x = x & 1 ? 3 * x + 1 : x >> 1;
	steps[i] = n;
}`

func collatz(x uint64) (n uint32) {
	for ; x > 1; n++ {
		if x&1 != 0 {
			x = 3*x + 1
		} else {
			x >>= 1
		}
	}
	return n
}

const (
	group = 64      // work is handed out in multiples of this many numbers
	maxN  = 1 << 28 // the result takes 4 bytes for each
)

func run(out io.Writer, devices []*clx.Device, n int) error {
	if n < 1 || n > maxN {
		return fmt.Errorf("n is %d, but must be from 1 to %d", n, maxN)
	}
	// Devices of different platforms cannot share a context, so each gets its own.
	workers, speeds := make([]*worker, len(devices)), make([]float64, len(devices))
	for i, d := range devices {
		c, err := clx.NewContext(&clx.ContextOptions{Devices: []*clx.Device{d}})
		if err != nil {
			return err
		}
		defer c.Release()
		if workers[i], err = newWorker(c); err != nil {
			return err
		}
		if speeds[i], err = workers[i].speed(n); err != nil {
			return err
		}
	}

	steps, bounds, errs := make([]uint32, n), split(n, speeds), make([]error, len(devices))
	var wg sync.WaitGroup
	for i, w := range workers {
		wg.Go(func() { errs[i] = w.compute(bounds[i], steps[bounds[i]:bounds[i+1]]) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		return err
	}

	for i, d := range devices {
		fmt.Fprintf(out, "device %d did %d numbers, after %.3g a second in its trial: %v\n", i, bounds[i+1]-bounds[i], speeds[i], d)
	}
	for x, got := range steps {
		if want := collatz(uint64(x)); got != want {
			return fmt.Errorf("%d takes %d steps, but a device says %d", x, want, got)
		}
	}
	_, err := fmt.Fprintf(out, "all %d results are right\n", n)
	return err
}

// split returns the bounds of shares of n that are in proportion to the speeds. While there is enough, each has
// at least one group.
func split(n int, speeds []float64) []int {
	var total, sofar float64
	for _, s := range speeds {
		total += s
	}
	spare, bounds := max(n/group-len(speeds), 0), []int{0}
	for i, s := range speeds[:len(speeds)-1] {
		sofar += s
		bounds = append(bounds, min(n, group*(i+1+int(float64(spare)*sofar/total))))
	}
	return append(bounds, n)
}

// A worker computes on one device.
type worker struct {
	context *clx.Context
	kernel  *clx.Kernel
}

func newWorker(c *clx.Context) (*worker, error) {
	program, err := c.Build(source, nil)
	if err != nil {
		return nil, err
	}
	kernel, err := program.NewKernel("collatz")
	return &worker{c, kernel}, err
}

// compute fills steps for the numbers from first on.
func (w *worker) compute(first int, steps []uint32) error {
	q, items := w.context.Queue(), (len(steps)+group-1)/group*group
	b, err := clx.NewBuffer[uint32](w.context, items, nil)
	if err != nil {
		return err
	}
	defer b.Release()
	// A fixed group size spares a driver such as PoCL from compiling the kernel again for each share.
	size := clx.Global(items)
	if q.Device().MaxWorkGroupSize() >= group {
		size = size.Local(group)
	}
	if err := q.Run(w.kernel, size, clx.Args{b, uint32(first)}); err != nil {
		return err
	}
	return b.Read(q, 0, steps)
}

// speed returns how many numbers a second the device does, with the transfer, in a trial on a part of n.
func (w *worker) speed(n int) (float64, error) {
	trial := make([]uint32, max(n/16, group))
	if err := w.compute(n/2, trial); err != nil { // the first launch can include compiling
		return 0, err
	}
	began := time.Now()
	err := w.compute(n/2, trial)
	return float64(len(trial)) / max(time.Since(began), time.Microsecond).Seconds(), err
}

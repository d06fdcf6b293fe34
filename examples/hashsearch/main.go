// Hashsearch finds the lowest nonce for which the SHA-256 of its 16 hexadecimal digits and a text starts with some
// number of zero bits. It uses every OpenCL device, and checks the answer with crypto/sha256. After Ctrl-C it says
// how to go on.
//
//	hashsearch [-bits N] [-from NONCE] [-text TEXT]
package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/opencl/opencl/clx"
)

type job struct {
	text  string
	bits  int
	from  uint64
	every time.Duration // between reports of progress
}

func main() {
	j := job{every: time.Second}
	flag.StringVar(&j.text, "text", "gopher", "the `text` after the nonce")
	flag.IntVar(&j.bits, "bits", 26, "the `number` of zero bits; each one doubles the work")
	flag.Uint64Var(&j.from, "from", 0, "the first `nonce` to try")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	devices, err := clx.Devices()
	if err == nil {
		err = run(ctx, os.Stdout, devices, j)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "hashsearch:", err)
		if errors.Is(err, errInterrupted) {
			os.Exit(130)
		}
		os.Exit(1)
	}
}

var errInterrupted = errors.New("interrupted")

func run(ctx context.Context, w io.Writer, devices []*clx.Device, j job) error {
	switch {
	case len(j.text) > maxText:
		return fmt.Errorf("the text has %d bytes, and the limit is %d", len(j.text), maxText)
	case j.bits < 0 || j.bits > 60:
		return fmt.Errorf("%d bits are not from 0 to 60", j.bits)
	case j.from >= 1<<63:
		return errors.New("the first nonce must be less than 2^63")
	}
	l := newLedger(j.from)
	err := search(ctx, w, devices, j, l)
	_, nonce := l.status()
	if err != nil {
		if ctx.Err() != nil {
			err = errInterrupted
		}
		return fmt.Errorf("%w; to go on, add -from %d", err, nonce)
	}
	found := message(nonce, j.text)
	sum := sha256.Sum256([]byte(found))
	if binary.BigEndian.Uint64(sum[:])>>(64-j.bits) != 0 {
		return fmt.Errorf("a device found %q, but its hash is %x", found, sum)
	}
	fmt.Fprintf(w, "sha256(%q) = %x\n", found, sum)
	return nil
}

// search runs the devices and reports progress, until they are done or one has failed.
func search(ctx context.Context, w io.Writer, devices []*clx.Device, j job, l *ledger) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var wg sync.WaitGroup
	for _, d := range devices {
		fmt.Fprintln(w, "searching on", d)
		wg.Go(func() {
			if err := searchOn(ctx, d, l, j.text, j.bits); err != nil {
				cancel(fmt.Errorf("%v: %w", d, err))
			}
		})
	}
	done := make(chan struct{})
	go func() {
		wg.Wait()
		close(done)
	}()
	for began, tick := time.Now(), time.Tick(j.every); ; {
		select {
		case <-done:
			return context.Cause(ctx)
		case <-tick:
			if tried, _ := l.status(); tried > 0 {
				fmt.Fprintf(w, "tried %d nonces, %.1f million a second; %.0f%% of searches have ended by now\n",
					tried, float64(tried)/1e6/time.Since(began).Seconds(), -100*math.Expm1(-math.Ldexp(float64(tried), -j.bits)))
			}
		}
	}
}

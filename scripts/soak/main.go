// Soak runs a mixed workload from many goroutines, checks every result, and fails unless the process's use of
// memory, threads and objects levels off. scripts/soak.sh runs it. It needs Linux's /proc.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"time"

	"github.com/opencl/opencl/clx"
)

const (
	goroutines = 64
	periods    = 10 // the run is reported, and judged, in this many
	stall      = 3 * time.Minute
)

func main() {
	length := flag.Duration("time", 10*time.Minute, "how long to run")
	forget := flag.Bool("forget", false, "release nothing by hand")
	flag.Parse()
	log.SetFlags(0)
	log.SetOutput(os.Stdout)
	if log.SetPrefix("release  "); *forget {
		log.SetPrefix("forget   ")
	}
	if err := soak(*length, *forget); err != nil {
		log.Fatal("FAILED: ", err)
	}
}

func soak(length time.Duration, forget bool) error {
	if length < time.Second {
		return fmt.Errorf("the time is %v, but must be at least a second", length)
	}
	l, err := newLoad(forget)
	if err != nil {
		return err
	}
	defer l.c.Release()
	log.Printf("%d goroutines on %v for %v; each row has the peaks of its period", goroutines, l.c.Queue().Device(), length)

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- l.run(goroutines, func() bool { return ctx.Err() == nil }) }()
	hung := time.AfterFunc(length+stall, func() {
		debug.SetTraceback("all")
		panic("the workload hangs")
	})
	defer hung.Stop()

	log.Printf("%8s %9s%s", "time", "jobs", heading())
	peaks, began := make([]sample, periods), time.Now()
	for i := range peaks {
		end := length / periods * time.Duration(i+1)
		for more := true; more; more = time.Since(began) < end {
			select {
			case err := <-ended:
				return err
			case <-time.After(50 * time.Millisecond):
			}
			if err := peaks[i].raise(); err != nil {
				return err
			}
		}
		log.Printf("%8v %9d%v", end.Round(time.Second), l.done.Load(), peaks[i])
	}
	stop()
	if err := <-ended; err != nil {
		return err
	}
	if err := checkLevel(peaks); err != nil {
		return err
	}
	if err := l.checkDrained(); err != nil {
		return err
	}
	log.Printf("ok: %d jobs, all right; the collector released %d objects; none is left", l.done.Load(), clx.TotalUsage().Collected)
	return nil
}

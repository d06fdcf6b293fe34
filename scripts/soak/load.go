package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/opencl/opencl/callbacks"
	"github.com/opencl/opencl/clx"
)

const source = `kernel void stir(global uint *v, uint key) { size_t i = get_global_id(0); v[i] = v[i] * 2654435761u + key; }`

// group divides every length, so that a driver compiles the kernel for one size of group only.
const group = 16

// A load is what the goroutines share.
type load struct {
	c      *clx.Context
	kernel *clx.Kernel
	pool   *clx.Pool
	queues []*clx.Queue
	forget bool
	idle   int // how many objects outlast the kernel
	done   atomic.Int64
}

func newLoad(forget bool) (l *load, err error) {
	defer catch(&err)
	c := must(clx.NewContext(nil))
	l = &load{c: c, forget: forget, queues: []*clx.Queue{c.Queue()}}
	l.pool = must(c.NewPool(&clx.PoolOptions{MaxIdleBytes: 16 << 20}))
	for range 7 {
		l.queues = append(l.queues, must(c.NewQueue(nil)))
	}
	l.idle = objects(c.Usage())
	l.kernel = must(must(c.Build(source, nil)).NewKernel("stir"))
	return l, nil
}

// run has n goroutines go round the jobs for as long as more says, and returns the first failure.
func (l *load) run(n int, more func() bool) error {
	results := make(chan error, n)
	for g := range n {
		go func() {
			random := rand.New(rand.NewPCG(uint64(g), 0))
			var err error
			for turn := g; err == nil && more(); turn++ {
				// The goroutines are out of step, so that rare jobs come steadily and not all at once.
				if kind := jobs[turn%len(jobs)]; (turn/len(jobs)+5*g)%kind.every == 0 {
					if err = l.do(kind.run, random); err != nil {
						err = fmt.Errorf("%s: %w", kind.name, err)
					}
				}
			}
			results <- err
		}()
	}
	for range n {
		if err := <-results; err != nil {
			return err
		}
	}
	return nil
}

func (l *load) do(run func(*job), random *rand.Rand) (err error) {
	defer catch(&err)
	j := &job{load: l, q: l.queues[random.IntN(len(l.queues))], key: random.Uint32()}
	j.data = make([]uint32, group*(1+random.IntN(1<<random.IntN(10))))
	for i := range j.data {
		j.data[i] = random.Uint32()
	}
	run(j)
	if !l.forget {
		for _, o := range j.made {
			o.Release()
		}
	}
	l.done.Add(1)
	return nil
}

// checkDrained waits until all that the jobs made is gone.
func (l *load) checkDrained() error {
	defer runtime.KeepAlive(l)
	l.kernel.Program().Release()
	l.kernel.Release()
	l.kernel = nil // it leads to its last argument
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		runtime.GC()
		l.pool.Trim()
		u := clx.TotalUsage()
		switch {
		case u.Collected > 0 && !l.forget:
			return fmt.Errorf("the collector found %d objects, though all were released", u.Collected)
		case objects(u) <= l.idle && u.DeviceBytes == 0 && callbacks.Live() == 0:
			return nil
		case time.Now().After(deadline):
			return fmt.Errorf("after the last job there are still %+v and %d callbacks", u, callbacks.Live())
		}
	}
}

// A failure is the panic by which check ends a job.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case failure:
		*err = p.error
	default:
		panic(p)
	}
}

package benchmarks

import (
	"fmt"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/clxtest"
)

// transfers times blocking reads and writes of each size, by the plain call and by clx. Without cgo the plain
// call is the loader's.
func transfers(b *testing.B, sizes []int, allocate func(*rig, int) []byte) {
	only(b, "driver")
	r := newRig(b)
	plain := append(baselines(r.raw), loaderArm(r.raw))[0]
	for _, size := range sizes {
		if size > r.q.Device().MaxAllocSize() {
			continue
		}
		b.Run(fmt.Sprint("size=", size), func(b *testing.B) {
			host := allocate(r, size)
			for i := range host {
				host[i] = byte(i)
			}
			buffer, err := clx.NewBuffer[byte](r.c, size, nil)
			check(b, err)
			defer buffer.Release()
			repeat := func(f func(*clx.Queue, int, []byte, ...clx.Option) error) func(int) error {
				return func(n int) (err error) {
					for i := 0; i < n && err == nil; i++ {
						err = f(r.q, 0, host)
					}
					return err
				}
			}
			run := func(way, arm string, work func(int) error) {
				b.Run(fmt.Sprintf("way=%s/arm=%s", way, arm), func(b *testing.B) {
					check(b, work(1)) // the first use allocates
					b.SetBytes(int64(size))
					b.ResetTimer()
					check(b, r.inBatches(b.N, work))
				})
			}
			run("write", plain.name, func(n int) error { return plain.write(n, buffer.Handle(), host) })
			run("write", "clx", repeat(buffer.Write))
			run("read", plain.name, func(n int) error { return plain.read(n, buffer.Handle(), host) })
			run("read", "clx", repeat(buffer.Read))
		})
	}
}

func BenchmarkTransfer(b *testing.B) {
	sizes := []int{4, 4 << 10, 256 << 10, 1 << 20, 2 << 20, 4 << 20, 8 << 20, 16 << 20, 64 << 20, 1 << 30}
	transfers(b, sizes, func(_ *rig, size int) []byte { return make([]byte, size) })
}

func BenchmarkPinnedTransfer(b *testing.B) {
	transfers(b, []int{1 << 20, 1 << 30}, func(r *rig, size int) []byte {
		host, err := clx.NewHostSlice[byte](r.c, size)
		check(b, err)
		return host.Slice()
	})
}

// BenchmarkAllocate makes a buffer of 64 MiB, uses it once, waits, and releases it. The use alone is the floor.
func BenchmarkAllocate(b *testing.B) {
	only(b, "driver")
	c := clxtest.Context(b, nil) // a rig lends its queue's handle, and a pool never knows such a queue to be idle
	program, err := c.Build(rigSource, nil)
	check(b, err)
	defer program.Release()
	k, err := program.NewKernel("k")
	check(b, err)
	defer k.Release()
	pool, err := c.NewPool(nil)
	check(b, err)
	defer pool.Release()

	q, one := c.Queue(), []float32{1}
	uses := map[string]func(*clx.Buffer[float32]) error{
		"write": func(buffer *clx.Buffer[float32]) error { return buffer.Write(q, 0, one) },
		"kernel": func(buffer *clx.Buffer[float32]) error {
			return q.Run(k, clx.Global(1), clx.Args{buffer, buffer, float32(0), uint32(0)})
		},
	}
	for _, use := range []string{"write", "kernel"} {
		b.Run(fmt.Sprintf("use=%s/arm=use-alone", use), func(b *testing.B) {
			buffer, err := clx.NewBuffer[float32](c, 16<<20, nil)
			check(b, err)
			defer buffer.Release()
			check(b, uses[use](buffer))
			for b.Loop() {
				check(b, uses[use](buffer))
				check(b, q.Finish())
			}
		})
		for i, arm := range []string{"create", "pool"} {
			o := &clx.BufferOptions{Pool: []*clx.Pool{nil, pool}[i]}
			b.Run(fmt.Sprintf("use=%s/arm=%s", use, arm), func(b *testing.B) {
				for b.Loop() {
					buffer, err := clx.NewBuffer[float32](c, 16<<20, o)
					check(b, err)
					check(b, uses[use](buffer))
					check(b, q.Finish())
					buffer.Release()
				}
			})
		}
	}
}

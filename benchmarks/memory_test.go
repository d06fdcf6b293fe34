package benchmarks

import (
	"fmt"
	"testing"

	"github.com/opencl/opencl/clx"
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

// BenchmarkAllocate makes a buffer of 64 MiB, has a kernel use it, waits, and releases it.
func BenchmarkAllocate(b *testing.B) {
	only(b, "driver")
	r := newRig(b)
	pool, err := r.c.NewPool(nil)
	check(b, err)
	for i, name := range []string{"create", "pool"} {
		o := &clx.BufferOptions{Pool: []*clx.Pool{nil, pool}[i]}
		b.Run("arm="+name, func(b *testing.B) {
			for b.Loop() {
				buffer, err := clx.NewBuffer[float32](r.c, 16<<20, o)
				check(b, err)
				check(b, r.q.Run(r.k, clx.Global(1), clx.Args{buffer, r.bx, float32(0), uint32(0)}))
				check(b, r.q.Finish())
				buffer.Release()
			}
		})
	}
}

package clx

import (
	"errors"
	"runtime"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/opencl/opencl/abi"
)

// The collector paces itself by the Go heap, where a buffer of any size is a few hundred bytes. So that forgotten
// buffers cannot fill a device, clx asks for a collection when device memory has doubled, and when it runs out.

var (
	collectAt  atomic.Int64 // the process's device bytes at which to collect again
	collecting sync.Mutex
	releasing  atomic.Int32 // forgotten objects that are yet to be released
	frees      atomic.Int64 // how often memory has gone back to a driver
)

// allocating calls the driver through alloc for size bytes of device memory.
func (c *Context) allocating(size int, alloc func() error) error {
	awaitForgotten()
	room := int64(c.devices[0].GlobalMemSize())
	if total.device.Load()+int64(size) > max(collectAt.Load(), min(room/4, 1<<30)) {
		collect()
		live := total.device.Load() + int64(size)
		collectAt.Store(live + min(live, max((room-live)/2, live/8)))
	}
	return reclaiming(alloc(), alloc)
}

// isOutOfMemory reports whether err is how some driver says so. NVIDIA's says it at a buffer's first use.
func isOutOfMemory(err error) bool {
	return err != nil && (errors.Is(err, abi.CL_MEM_OBJECT_ALLOCATION_FAILURE) ||
		errors.Is(err, abi.CL_OUT_OF_RESOURCES) || errors.Is(err, abi.CL_OUT_OF_HOST_MEMORY))
}

// maxReclaims bounds the tries of a call whose room other goroutines keep taking.
const maxReclaims = 8

// reclaiming returns err, the result of call, unless memory is out. Then it gives back forgotten and pooled memory
// and calls again, for as long as any is freed.
func reclaiming(err error, call func() error) error {
	// The collector may have freed memory since the call failed. The other statuses can also stand for a kernel's
	// fault, which a needless second try could hide.
	sure := errors.Is(err, abi.CL_MEM_OBJECT_ALLOCATION_FAILURE)
	for try, seen := 0, frees.Load(); try < maxReclaims && isOutOfMemory(err); try, sure = try+1, false {
		collect()
		for p := range pools.Range {
			p.(*pool).trim(0)
		}
		if frees.Load() == seen && !sure {
			break
		}
		for f := range families.Range {
			f.(*family).drain() // the driver keeps what queued commands use
		}
		seen = frees.Load()
		err = call()
	}
	return err
}

// collect runs the collector and waits for the cleanups that it finds due. The wait is bounded, since the
// program's own cleanups can block, and releasing a queue waits for its device.
func collect() {
	collecting.Lock()
	defer collecting.Unlock()
	runtime.GC()
	cleanups := []metrics.Sample{{Name: "/gc/cleanups/queued:cleanups"}, {Name: "/gc/cleanups/executed:cleanups"}}
	metrics.Read(cleanups)
	due := cleanups[0].Value.Uint64()
	for began := time.Now(); time.Since(began) < time.Second; metrics.Read(cleanups) {
		if cleanups[1].Value.Uint64() >= due && releasing.Load() == 0 {
			return
		}
		time.Sleep(100 * time.Microsecond)
	}
}

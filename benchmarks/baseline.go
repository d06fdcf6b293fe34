//go:build cgo

package benchmarks

// #cgo CFLAGS: -O2
// #include "baseline.h"
import "C"

import (
	"runtime/cgo"
	"unsafe"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// baselines returns the arms that need cgo. It is here because test files cannot import "C".
func baselines(r raw) []arm {
	for i, name := range [C.ENTRIES]string{
		C.SET_ARG: "clSetKernelArg", C.DEVICE_INFO: "clGetDeviceInfo", C.LAUNCH: "clEnqueueNDRangeKernel",
		C.WRITE: "clEnqueueWriteBuffer", C.READ: "clEnqueueReadBuffer", C.FINISH: "clFinish", C.FLUSH: "clFlush",
		C.WAIT: "clWaitForEvents", C.RELEASE_EVENT: "clReleaseEvent", C.SET_CALLBACK: "clSetEventCallback",
	} {
		f, _ := loader.Lookup(name)
		C.entry[i] = C.word(f)
	}
	return []arm{inC(r), cgoBest(r), cgoUsual(r)}
}

func errorOf(status C.int) error { return abi.Status(status).Err() }

func (r raw) words() (device, queue, kernel, x, y C.word) {
	return C.word(r.device), C.word(r.queue), C.word(r.kernel), C.word(r.x), C.word(r.y)
}

func inC(r raw) arm {
	device, queue, kernel, x, y := r.words()
	transfer := func(way C.int) func(int, abi.Mem, []byte) error {
		return func(n int, mem abi.Mem, host []byte) error {
			return errorOf(C.loop_transfer(C.long(n), way, queue, C.word(mem), C.size_t(len(host)), unsafe.Pointer(&host[0])))
		}
	}
	write := transfer(C.WRITE)
	return arm{
		name:       "C",
		call:       func(n int) error { return errorOf(C.loop_set_arg(C.long(n), kernel)) },
		query:      func(n int) error { return errorOf(C.loop_device_info(C.long(n), device, computeUnits)) },
		launch:     func(n int) error { return errorOf(C.loop_launch(C.long(n), queue, kernel, x, y, 0)) },
		launchWait: func(n int) error { return errorOf(C.loop_launch(C.long(n), queue, kernel, x, y, 1)) },
		transfer:   func(n int) error { return write(n, r.x, r.small) },
		write:      write,
		read:       transfer(C.READ),
	}
}

// cgoBest keeps its values outside the Go heap and passes their addresses as integers, so that cgo neither moves
// nor checks anything.
func cgoBest(r raw) arm {
	device, queue, kernel, x, y := r.words()
	v := r.values
	at := func(p unsafe.Pointer) C.word { return C.word(uintptr(p)) }
	px, py, pa, pn := at(unsafe.Pointer(&v.x)), at(unsafe.Pointer(&v.y)), at(unsafe.Pointer(&v.a)), at(unsafe.Pointer(&v.n))
	global, event, small := at(unsafe.Pointer(&v.global)), at(unsafe.Pointer(&v.event)), at(unsafe.Pointer(&r.small[0]))
	ended := make(chan struct{}, 1)
	signal := func() { ended <- struct{}{} }
	return arm{
		name: "cgo",
		call: func(n int) error {
			var status C.int
			for i := range n {
				v.n = uint32(i)
				status |= C.set_arg(kernel, 3, 4, pn)
			}
			return errorOf(status)
		},
		query: func(n int) error {
			var status C.int
			for range n {
				status |= C.device_info(device, computeUnits, 4, pn)
			}
			return errorOf(status)
		},
		launch: func(n int) error {
			var status C.int
			for i := range n {
				v.next(i)
				status |= C.set_arg(kernel, 0, 8, py) | C.set_arg(kernel, 1, 8, px) | C.set_arg(kernel, 2, 4, pa) |
					C.set_arg(kernel, 3, 4, pn) | C.launch(queue, kernel, global, 0)
			}
			return errorOf(status)
		},
		transfer: func(n int) error {
			var status C.int
			for range n {
				status |= C.transfer(C.WRITE, queue, x, smallSize, small)
			}
			return errorOf(status)
		},
		dispatch: func(n int) error {
			var status C.int
			for range n {
				status |= C.call_back(y, C.word(cgo.NewHandle(func() { v.n++ })))
			}
			return errorOf(status)
		},
		wake: func(n int) error {
			for range n {
				status := C.launch(queue, kernel, global, event)
				if status != 0 {
					return errorOf(status)
				}
				if status = C.call_back(C.word(v.event), C.word(cgo.NewHandle(signal))) | C.on_handle(C.FLUSH, queue); status != 0 {
					return errorOf(status)
				}
				<-ended
				C.on_handle(C.RELEASE_EVENT, C.word(v.event))
			}
			return nil
		},
	}
}

//export eventEnded
func eventEnded(event C.word, status C.int, data C.word) {
	h := cgo.Handle(data)
	f := h.Value().(func())
	h.Delete()
	f()
}

// cgoUsual passes the addresses of local variables.
func cgoUsual(r raw) arm {
	device, queue, kernel, x, y := r.words()
	return arm{
		name: "cgo-usual",
		call: func(n int) error {
			var status C.int
			for i := range n {
				v := uint32(i)
				status |= C.set_arg_p(kernel, 3, 4, unsafe.Pointer(&v))
			}
			return errorOf(status)
		},
		query: func(n int) error {
			var status C.int
			for range n {
				var v uint32
				status |= C.device_info_p(device, computeUnits, 4, unsafe.Pointer(&v))
			}
			return errorOf(status)
		},
		launch: func(n int) error {
			var status C.int
			for i := range n {
				x, y = y, x
				x, y, a, count, global := x, y, float32(i), uint32(i), C.size_t(1)
				status |= C.set_arg_p(kernel, 0, 8, unsafe.Pointer(&y)) | C.set_arg_p(kernel, 1, 8, unsafe.Pointer(&x)) |
					C.set_arg_p(kernel, 2, 4, unsafe.Pointer(&a)) | C.set_arg_p(kernel, 3, 4, unsafe.Pointer(&count)) |
					C.launch_p(queue, kernel, &global, nil)
			}
			return errorOf(status)
		},
		transfer: func(n int) error {
			var status C.int
			host := make([]byte, smallSize)
			for range n {
				status |= C.transfer_p(C.WRITE, queue, x, smallSize, unsafe.Pointer(&host[0]))
			}
			return errorOf(status)
		},
	}
}

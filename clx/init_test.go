package clx_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

var readInInit, errInInit = func() ([]int32, error) {
	if os.Getenv("CLX_TEST_INIT") == "" {
		return nil, nil
	}
	c, err := clx.NewContext(nil)
	if err != nil {
		return nil, err
	}
	defer c.Release()
	q, got := c.Queue(), make([]int32, 1)
	b, err := clx.NewBufferFrom(c, got, nil)
	for range 20 { // more than a driver has threads to lose in blocked callbacks
		written, err1 := b.WriteAsync(q, 0, []int32{got[0] + 1})
		err2 := written.Wait(context.Background())
		err3 := q.RunNative(func(n *clx.Native) error { b.In(n)[0]++; return nil }, []clx.Mem{b})
		read, err4 := b.ReadAsync(q, 0, got)
		<-read.Done()
		err = errors.Join(err, err1, err2, err3, err4, read.Err())
	}
	return got, err
}()

func TestWaitDuringPackageInitialisation(t *testing.T) {
	newContext(t)
	if testenv.InChild(t, "CLX_TEST_INIT=1") {
		check(t, errInInit)
		wantSlice(t, readInInit, []int32{40})
	}
}

package clxtest_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/clxtest"
	"github.com/opencl/opencl/internal/testenv"
)

// A recorder is a test that only notes how it ends.
type recorder struct {
	testing.TB
	log      string
	cleanups []func()
}

func (r *recorder) Cleanup(f func())                  { r.cleanups = append(r.cleanups, f) }
func (r *recorder) Error(args ...any)                 { r.log += "error: " + fmt.Sprintln(args...) }
func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }
func (r *recorder) Fatal(args ...any)                 { r.Error(args...); runtime.Goexit() }
func (r *recorder) Skip(args ...any)                  { r.log += "skip: " + fmt.Sprintln(args...); runtime.Goexit() }

func record(t *testing.T, test func(testing.TB)) string {
	r, ended := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(ended)
		test(r)
	}()
	<-ended
	for _, f := range slices.Backward(r.cleanups) {
		f()
	}
	return r.log
}

func leakTwoBuffers(t testing.TB) {
	c := clxtest.Context(t, nil)
	var e clx.Event
	if err := c.Queue().Marker(clx.Record(&e)); err != nil {
		t.Fatal(err)
	}
	for i := range 3 {
		b, err := clx.NewBuffer[int32](c, 1, nil)
		if err != nil {
			t.Fatal(err)
		}
		if i == 0 {
			t.Cleanup(b.Release)
		}
		runtime.GC()
	}
}

func TestLeaksFailTheTest(t *testing.T) {
	clxtest.Context(t, nil)
	log := record(t, leakTwoBuffers)
	if strings.Count(log, "error: ") != 1 || !strings.Contains(log, "not released: 2 × buffer") || !strings.Contains(log, "leakTwoBuffers") {
		t.Errorf("the test ended with %q", log)
	}
}

func TestWithoutDevice(t *testing.T) {
	t.Setenv("CLX_DEVICE", "no such card")
	for required, want := range map[string]string{"": "skip: ", "0": "skip: ", "1": "error: "} {
		t.Setenv("CLX_REQUIRE_DEVICE", required)
		if log := record(t, func(t testing.TB) { clxtest.Context(t, nil) }); !strings.HasPrefix(log, want) {
			t.Errorf("with CLX_REQUIRE_DEVICE=%s the test ended with %q", required, log)
		}
	}
}

func TestEachDevice(t *testing.T) {
	want, err := clx.Devices()
	if err != nil {
		testenv.NoDevice(t, err)
	}
	var got []*clx.Device
	clxtest.EachDevice(t, func(_ *testing.T, c *clx.Context) { got = append(got, c.Devices()...) })
	if !slices.Equal(got, want) {
		t.Errorf("ran on %v, want %v", got, want)
	}
}

func TestExample(t *testing.T) { testFill(t) }

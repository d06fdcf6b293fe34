package clx_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

// kernels serves most tests, so that a driver with a cache compiles it once.
const kernels = `
kernel void saxpy(global float *y, global const float *x, float a) { size_t i = get_global_id(0); y[i] += a * x[i]; }
kernel void add(global int *v, int n) { v[get_global_id(0)] += n; }
kernel void twice(global int *v) { v[get_global_id(0)] *= 2; }
kernel void slow(global uint *out, global const uint *in, uint rounds) {
	uint x = 1;
	for (uint i = 0; i < rounds; i++) x = x * 1664525u + 1013904223u;
	out[0] = x;
	out[1] = in[0];
}`

// newContext returns a context on the default device, released when the test ends.
func newContext(t testing.TB) *clx.Context { return newContextWith(t, nil) }

func newContextWith(t testing.TB, o *clx.ContextOptions) *clx.Context {
	t.Helper()
	c, err := clx.NewContext(o)
	if errors.Is(err, clx.ErrNoDevice) || errors.Is(err, clx.ErrNoLibrary) {
		testenv.NoDevice(t, err)
	}
	check(t, err)
	t.Cleanup(c.Release)
	return c
}

// check fails the test on an error.
func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// must(f())(t) returns f's result, or fails the test.
func must[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		check(t, err)
		return v
	}
}

// supported(f())(t) is must for a feature that the device may lack.
func supported[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip(err)
		}
		check(t, err)
		return v
	}
}

// errOf drops a result.
func errOf[T any](_ T, err error) error { return err }

// wantError checks that err matches target, unless that is nil, and that it mentions each of the words.
func wantError(t testing.TB, err, target error, words ...string) {
	t.Helper()
	if err == nil || target != nil && !errors.Is(err, target) {
		t.Errorf("got error %v, want %v %q", err, target, words)
		return
	}
	for _, w := range words {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("error %q does not mention %q", err, w)
		}
	}
}

func newKernel(t testing.TB, c *clx.Context, src, name string) *clx.Kernel {
	t.Helper()
	return must(must(c.Build(src, nil))(t).NewKernel(name))(t)
}

func bufferOf[T any](t testing.TB, c *clx.Context, data ...T) *clx.Buffer[T] {
	t.Helper()
	return must(clx.NewBufferFrom(c, data, nil))(t)
}

// wantContents reads b on its context's own queue.
func wantContents[T comparable](t testing.TB, b *clx.Buffer[T], want ...T) {
	t.Helper()
	wantSlice(t, must(b.ReadAll(b.Context().Queue()))(t), want)
}

func wantSlice[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	t.Errorf("got %d elements, want %d; from index %d got %v, want %v", len(got), len(want), i, got[i:min(i+8, len(got))], want[i:min(i+8, len(want))])
}

// count returns 0, 1, ... n-1.
func count(n int) []int32 {
	s := make([]int32, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// patience only turns a hang into a failure; no test measures time.
const patience = 2 * time.Minute

// eventually collects garbage until ok holds.
func eventually(t testing.TB, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(2 * time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func receive[T any](t testing.TB, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatal("nothing arrived on the channel")
	}
	return v
}

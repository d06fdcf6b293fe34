package misusetest

import (
	"context"
	"errors"
	"flag"
	"testing"
	"time"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"seed": "1", "checks": "40", "steps": "150", "nofailfile": "true", "shrinktime": "5s"} {
		if err := flag.Set("rapid."+name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

const source = `
kernel void add(global uint *v, uint n) { v[get_global_id(0)] += n; }
kernel void touch(global uint *v) { v[0] = 1; }`

// patience only turns a hang into a failure.
const patience = time.Minute

var background = context.Background()

func newContext(t *testing.T) *clx.Context {
	t.Helper()
	c, err := clx.NewContext(&clx.ContextOptions{Profiling: true})
	if errors.Is(err, clx.ErrNoDevice) || errors.Is(err, clx.ErrNoLibrary) {
		testenv.NoDevice(t, err)
	}
	t.Cleanup(must(c, err).Release)
	return c
}

// must is for the calls that set a test up.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

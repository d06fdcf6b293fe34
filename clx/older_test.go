package clx

import (
	"testing"

	"github.com/opencl/opencl/abi"
)

// LimitVersion makes clx use no call newer than that version on c's devices, until the test ends. The only driver
// of OpenCL 1.1 at hand has no working images, so this is how the older calls get to run.
func LimitVersion(t testing.TB, c *Context, version abi.Version) {
	for _, d := range c.devices {
		was := d.api
		d.api = min(was, version)
		t.Cleanup(func() { d.api = was })
	}
}

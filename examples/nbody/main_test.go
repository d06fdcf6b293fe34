package main

import (
	"image/png"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/clxtest"
)

// newContext returns a context that is not checked for leaks, since simulate leaves its objects to it.
func newContext(t *testing.T) *clx.Context {
	c, err := clx.NewContext(&clx.ContextOptions{Devices: clxtest.Context(t, nil).Devices()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Release)
	return c
}

func TestRunDrawsBothGalaxies(t *testing.T) {
	out := filepath.Join(t.TempDir(), "deux galaxies à.png")
	if err := run(io.Discard, newContext(t), 131, 3, out); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(out)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	picture, err := png.Decode(f)
	if err != nil {
		t.Fatal(err)
	}
	if r, _, b, _ := picture.At(228, 480).RGBA(); r <= b {
		t.Error("the left core is not orange")
	}
	if r, _, b, _ := picture.At(572, 320).RGBA(); b <= r {
		t.Error("the right core is not blue")
	}
}

func TestCheckSeesAMissingForce(t *testing.T) {
	before := galaxies(131)
	r, err := simulate(newContext(t), before, 1)
	if err != nil {
		t.Fatal(err)
	}
	if err := checkStep(before, r.bodies); err != nil {
		t.Error(err)
	}
	if before[130].Mass = 0; checkStep(before, r.bodies) == nil {
		t.Error("the check passes without one of the bodies")
	}
}

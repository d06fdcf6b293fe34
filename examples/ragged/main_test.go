package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

func TestRun(t *testing.T) {
	if _, err := clx.DefaultDevice(); err != nil {
		testenv.NoDevice(t, err)
	}
	var out strings.Builder
	if err := run(&out); errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	if want := "[[1 3 6] [] [4] [50 110]]\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

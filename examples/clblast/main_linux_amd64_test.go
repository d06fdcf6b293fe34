package main

import (
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

func TestProduct(t *testing.T) {
	if testing.Short() {
		t.Skip("CLBlast takes long to compile its kernels")
	}
	if _, err := clx.DefaultDevice(); err != nil {
		testenv.NoDevice(t, err)
	}
	if err := run(9, 5, 7); err != nil {
		t.Fatal(err)
	}
}

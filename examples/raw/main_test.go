package main

import (
	"testing"

	"github.com/opencl/opencl/internal/testenv"
)

func TestSaxpy(t *testing.T) {
	device, err := firstDevice()
	if err != nil {
		testenv.NoDevice(t, err)
	}
	x, y := make([]float32, 1000), make([]float32, 1000)
	for i := range x {
		x[i], y[i] = float32(i), float32(10*i+1)
	}
	if err := saxpy(device, 2, x, y); err != nil {
		t.Fatal(err)
	}
	for i, got := range y {
		if want := float32(12*i + 1); got != want {
			t.Fatalf("y[%d] is %v, want %v", i, got, want)
		}
	}
}

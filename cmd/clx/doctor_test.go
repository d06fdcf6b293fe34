package main

import (
	"path/filepath"
	"testing"
)

func TestDoctorRunsAKernel(t *testing.T) {
	d := defaultDevice(t)
	t.Setenv("POCL_UNUSED", "shown")
	// The machine's other drivers decide the status.
	wantWords(t, clxHere(t, "doctor", "-timeout", "3m").stdout,
		"POCL_UNUSED=shown", d.Name()+" ("+d.Platform().Name()+") ran a test kernel", "default  "+d.Name())
}

func TestDoctorWithoutLibrary(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("CLX_LIBRARY", missing)
	wantWords(t, clxHere(t, "doctor", "-timeout", "3m").want(t, 1, "problems").stdout,
		"CLX_LIBRARY="+missing, "PROBLEM  no OpenCL library: tried "+missing, "remedy   set CLX_LIBRARY", "Working devices: 0.")
}

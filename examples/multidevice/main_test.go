package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

func TestSplit(t *testing.T) {
	for _, test := range []struct {
		n      int
		speeds []float64
		want   []int
	}{
		{1000, []float64{5}, []int{0, 1000}},
		{402 * group, []float64{1, 3}, []int{0, 101 * group, 402 * group}},
		{10*group + 1, []float64{1e-9, 1, 1e-9}, []int{0, group, 8 * group, 10*group + 1}},
		{3, []float64{1, 1}, []int{0, 3, 3}},
	} {
		if got := split(test.n, test.speeds); !slices.Equal(got, test.want) {
			t.Errorf("split(%d, %v) = %v, want %v", test.n, test.speeds, got, test.want)
		}
	}
}

func TestEveryDeviceHasAShare(t *testing.T) {
	devices, err := clx.Devices()
	if err != nil {
		testenv.NoDevice(t, err)
	}
	if len(devices) == 1 {
		devices = append(devices, devices[0])
	}
	var out strings.Builder
	if err := run(&out, devices, 333); err != nil {
		t.Fatal(err)
	}
	for i := range devices {
		if !regexp.MustCompile(fmt.Sprintf(`device %d did [1-9]`, i)).MatchString(out.String()) {
			t.Errorf("device %d did nothing:\n%s", i, &out)
		}
	}
	if got := collatz(27); got != 111 {
		t.Errorf("the check has 27 take %d steps, want 111", got)
	}
}

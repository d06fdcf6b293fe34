package clxtest_test

import (
	"slices"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/clxtest"
)

// A test is skipped where there is no device, and fails if it forgets to release the buffer.
func Example() {
	_ = testFill // in a test file of your own, name it TestFill
}

func testFill(t *testing.T) {
	c := clxtest.Context(t, nil)
	b, err := clx.NewBuffer[int32](c, 3, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Release()

	if err := b.Fill(c.Queue(), 0, b.Len(), 7); err != nil {
		t.Fatal(err)
	}
	got, err := b.ReadAll(c.Queue())
	if want := []int32{7, 7, 7}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

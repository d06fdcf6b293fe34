package algo_test

import (
	"math"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/algo"
)

// TestHuge passes 2^31 bytes, 2^31 elements and 2^32 elements.
func TestHuge(t *testing.T) {
	q := newContext(t).Queue()
	if d := q.Device(); d.Type()&abi.CL_DEVICE_TYPE_GPU == 0 || d.MaxAllocSize()>>30 < 5 || d.GlobalMemSize()>>30 < 24 {
		t.Skip("the device is not a GPU with 24 GiB")
	}
	t.Run("uint32", func(t *testing.T) { huge[uint32](t, q, 1<<29+1_000_003) })
	t.Run("uint8", func(t *testing.T) { huge[uint8](t, q, 1<<31+1_000_003) })
	t.Run("uint8 past the sort", func(t *testing.T) { huge[uint8](t, q, 1<<32+1_000_003) })
}

func huge[T uint8 | uint32](t *testing.T, q *clx.Queue, length int64) {
	n := int(length)
	src, dst := must(clx.NewBuffer[T](q.Context(), n, nil))(t), must(clx.NewBuffer[T](q.Context(), n, nil))(t)
	defer src.Release()
	defer dst.Release()
	got := make([]T, n)
	check(t, algo.Uniform(q, src, algo.Random{Seed: 3}))
	check(t, src.Read(q, n-99, got[:99]))
	wantContents(t, q, upload(t, q, got[:99]), uniform[T](algo.Random{Seed: 3, Offset: n - 99}, 99))

	check(t, algo.Map(q, src, "i == last ? 0 : x | 1", algo.Vars{"x": src, "last": n - 1}))
	if i := must(algo.MinIndex(q, src))(t); i != n-1 {
		t.Errorf("the least element is at %d, want %d", i, n-1)
	}
	data := must(src.ReadAll(q))(t)

	check(t, algo.InclusiveSum(q, dst, src))
	check(t, dst.Read(q, 0, got))
	var sum T
	for i, x := range data {
		if sum += x; got[i] != sum {
			t.Fatalf("the sum up to %d is %d, want %d", i, got[i], sum)
		}
	}
	if total := must(algo.Sum(q, src))(t); total != sum {
		t.Errorf("the sum is %d, want %d", total, sum)
	}

	kept, next := must(algo.Filter(q, dst, src, "i % 8192 != 5", nil))(t), 0
	check(t, dst.Read(q, 0, got))
	for i, x := range data {
		if i%8192 != 5 {
			if got[next] != x {
				t.Fatalf("kept element %d is %d, want %d", next, got[next], x)
			}
			next++
		}
	}
	if kept != next {
		t.Errorf("kept %d elements, want %d", kept, next)
	}

	if err := algo.Sort(q, src); length > math.MaxUint32 {
		wantError(t, err, abi.CL_INVALID_VALUE, "past the limit")
	} else {
		check(t, err)
		check(t, src.Read(q, 0, got))
		mix := func(x T) uint64 { h := uint64(x) * 0x9E3779B97F4A7C15; return h ^ h>>29 }
		var balance uint64 // 0 if the elements are the same ones
		for i, x := range got {
			if balance += mix(x) - mix(data[i]); i > 0 && got[i-1] > x {
				t.Fatalf("elements %d and %d are out of order", i-1, i)
			}
		}
		if balance != 0 {
			t.Error("the sort changed the elements")
		}
	}
}

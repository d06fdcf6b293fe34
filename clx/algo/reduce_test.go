package algo_test

import (
	"math"
	"slices"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/algo"
)

func TestDot(t *testing.T) {
	onOwn(t, 2, of[float32](dots[float32]), of[int16](dots[int16]),
		of[int8](dots[int8]), of[uint8](dots[uint8]), of[uint16](dots[uint16]), of[int32](dots[int32]),
		of[uint32](dots[uint32]), of[int64](dots[int64]), of[uint64](dots[uint64]), of[float64](dots[float64]))
}

func dots[T algo.Number](r rig) {
	for _, n := range r.lengths {
		x, y := summable[T](r.rand, n), summable[T](r.rand, n)
		var want T
		for i := range x {
			want += x[i] * y[i]
		}
		if got := must(algo.Dot(r.q, upload(r, r.q, x), upload(r, r.q, y)))(r); got != want {
			r.Fatalf("%d elements: got %v, want %v", n, got, want)
		}
	}
}

func TestExtremes(t *testing.T) {
	onBoth(t, 2, of[float32](extremes[float32]), of[int64](extremes[int64]),
		of[uint8](extremes[uint8]), of[int16](extremes[int16]), of[uint16](extremes[uint16]), of[int32](extremes[int32]),
		of[uint32](extremes[uint32]), of[int8](extremes[int8]), of[uint64](extremes[uint64]), of[float64](extremes[float64]))
}

func extremes[T algo.Number](r rig) {
	same := func(a, b T) bool {
		return math.IsNaN(float64(a)) && math.IsNaN(float64(b)) || a == b && math.Signbit(float64(a)) == math.Signbit(float64(b))
	}
	inputs := [][]T{{0, T(math.Copysign(0, -1)), 0}, {T(math.Copysign(0, -1)), 0}}
	for _, n := range r.lengths[1:] {
		data := anyBits[T](r.rand, n)
		if inputs = append(inputs, data); isFloat[T]() {
			for _, unwanted := range []func(float64) bool{math.IsNaN, func(v float64) bool { return math.IsInf(v, 0) }} {
				data = slices.Clone(data)
				for i, v := range data {
					if unwanted(float64(v)) {
						data[i] = 1
					}
				}
				inputs = append(inputs, data)
			}
		}
	}
	for _, data := range inputs {
		b := upload(r, r.q, data)
		verify := func(name string, want, got T, index int) {
			if first := slices.IndexFunc(data, func(v T) bool { return same(v, want) }); !same(got, want) || index != first {
				r.Fatalf("%s of %d elements: got %v at %d, want %v at %d", name, len(data), got, index, want, first)
			}
		}
		verify("min", slices.Min(data), must(algo.Min(r.q, b))(r), must(algo.MinIndex(r.q, b))(r))
		verify("max", slices.Max(data), must(algo.Max(r.q, b))(r), must(algo.MaxIndex(r.q, b))(r))
	}
	none := upload(r, r.q, []T{})
	wantError(r, errOf(algo.Min(r.q, none)), abi.CL_INVALID_VALUE, "algo: min: src is empty")
	wantError(r, errOf(algo.MaxIndex(r.q, none)), abi.CL_INVALID_VALUE, "empty")
}

// A loop in float32 would be off by several percent.
func TestSumOfFloatsIsAccurate(t *testing.T) {
	q := newContext(t).Queue()
	n := 1 << 22
	if testing.Short() {
		n = 1 << 14
	}
	got, want := must(algo.Sum(q, upload(t, q, slices.Repeat([]float32{0.1}, n))))(t), float64(float32(0.1))*float64(n)
	if math.Abs(float64(got)/want-1) > 1e-5 {
		t.Errorf("got %v, want %v", got, want)
	}
}

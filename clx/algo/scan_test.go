package algo_test

import (
	"testing"

	"github.com/opencl/opencl/clx/algo"
)

// running returns the identity, followed by the combination of each prefix.
func running[T any](data []T, identity T, op func(a, b T) T) []T {
	out := []T{identity}
	for i, v := range data {
		out = append(out, op(out[i], v))
	}
	return out
}

func TestSums(t *testing.T) {
	onBoth(t, 3, of[int32](sums[int32]), of[float64](sums[float64]), of[uint8](sums[uint8]),
		of[int8](sums[int8]), of[int16](sums[int16]), of[uint16](sums[uint16]), of[uint32](sums[uint32]),
		of[int64](sums[int64]), of[uint64](sums[uint64]), of[float32](sums[float32]))
}

func sums[T algo.Number](r rig) {
	for _, n := range r.lengths {
		data := summable[T](r.rand, n)
		want := running(data, 0, func(a, b T) T { return a + b })
		src, dst := upload(r, r.q, data), upload(r, r.q, make([]T, n))
		if got := must(algo.Sum(r.q, src))(r); got != want[n] {
			r.Fatalf("%d elements: got the sum %v, want %v", n, got, want[n])
		}
		check(r, algo.InclusiveSum(r.q, dst, src))
		wantContents(r, r.q, dst, want[1:])
		check(r, algo.ExclusiveSum(r.q, src, src))
		wantContents(r, r.q, src, want[:n])
	}
}

func TestOperator(t *testing.T) { onBoth(t, 1, of[uint32](composition)) }

// composition combines maps x*high + low modulo 2^16, where order matters and every element leaves a trace.
func composition(r rig) {
	const op, identity = "(a >> 16) * (b >> 16) << 16 | ((a * (b >> 16) + b) & 0xffff)", 1 << 16
	for _, n := range r.lengths {
		data := anyBits[uint32](r.rand, n)
		for i := range data {
			data[i] |= 1 << 16
		}
		want := running(data, identity, func(a, b uint32) uint32 { return (a>>16)*(b>>16)<<16 | (a*(b>>16)+b)&0xffff })
		src, dst := upload(r, r.q, data), upload(r, r.q, make([]uint32, n))
		if got := must(algo.Reduce(r.q, src, op, identity))(r); got != want[n] {
			r.Fatalf("%d elements: got %#x, want %#x", n, got, want[n])
		}
		check(r, algo.ExclusiveScan(r.q, dst, src, op, identity))
		wantContents(r, r.q, dst, want[:n])
		check(r, algo.InclusiveScan(r.q, src, src, op, identity))
		wantContents(r, r.q, src, want[1:])
	}
}

// Short spans give small inputs the many levels of totals that huge ones have, and few spans make them long.
func TestLevels(t *testing.T) {
	deep, long := layouts()["serial"], layouts()["tiled"]
	deep.MinSpan, long.MaxSpans = 11, 2
	for name, l := range map[string]algo.Layout{"deep": deep, "long": long} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, l)
			r.lengths = r.lengths[len(r.lengths)-1:]
			composition(r)
			filters[float32](r)
		})
	}
}

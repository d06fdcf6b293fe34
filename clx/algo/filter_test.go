package algo_test

import (
	"slices"
	"testing"

	"github.com/opencl/opencl/clx/algo"
)

func TestFilter(t *testing.T) {
	onBoth(t, 1, of[float32](filters[float32]),
		of[int8](filters[int8]), of[uint8](filters[uint8]), of[int16](filters[int16]), of[uint16](filters[uint16]),
		of[int32](filters[int32]), of[uint32](filters[uint32]), of[int64](filters[int64]), of[uint64](filters[uint64]), of[float64](filters[float64]))
}

func filters[T algo.Number](r rig) {
	for _, n := range r.lengths {
		data, chance := summable[T](r.rand, n), anyBits[uint8](r.rand, n)
		src, stencil := upload(r, r.q, data), upload(r, r.q, chance)
		for _, limit := range []int{0, 100, 256} {
			var want []T
			for i, x := range data {
				if int(chance[i]) < limit && (limit > 255 || x != 1 && i%5 != 0) {
					want = append(want, x)
				}
			}
			untouched := slices.Repeat([]T{77}, n)
			dst := upload(r, r.q, untouched)
			const expr = "c < limit && (limit > 255 || (x != 1 && i % 5))"
			got := must(algo.Filter(r.q, dst, src, expr, algo.Vars{"c": stencil, "limit": limit}))(r)
			if got != len(want) {
				r.Fatalf("kept %d of %d elements, want %d", got, n, len(want))
			}
			wantContents(r, r.q, dst, append(want, untouched[got:]...))
		}
	}
}

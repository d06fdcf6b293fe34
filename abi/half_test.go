package abi

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/x448/float16"
)

func checkHalfFrom(t *testing.T, f float32) {
	t.Helper()
	if got, want := uint16(HalfFrom(f)), float16.Fromfloat32(f).Bits(); got != want {
		t.Fatalf("HalfFrom(%g), bits %#x: got %#x, want %#x", f, math.Float32bits(f), got, want)
	}
}

func TestEveryHalf(t *testing.T) {
	for i := range 1 << 16 {
		f := Half(i).Float32()
		if got, want := math.Float32bits(f), math.Float32bits(float16.Frombits(uint16(i)).Float32()); got != want {
			t.Fatalf("Half(%#x).Float32() has bits %#x, want %#x", i, got, want)
		}
		if back := HalfFrom(f); back != Half(i) && !math.IsNaN(float64(f)) {
			t.Fatalf("Half(%#x) comes back as %#x", i, uint16(back))
		}
		// Rounding decides at the midpoint to the next half and on either side of it.
		mid := float32((float64(f) + float64(Half(i+1).Float32())) / 2)
		for _, b := range []uint32{math.Float32bits(f), math.Float32bits(mid)} {
			for _, near := range []uint32{b - 1, b, b + 1} {
				checkHalfFrom(t, math.Float32frombits(near))
			}
		}
	}
}

func TestHalfFromOtherFloats(t *testing.T) {
	for _, f := range []float32{65519.996, 65520, -65520, math.MaxFloat32, math.SmallestNonzeroFloat32} {
		checkHalfFrom(t, f)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		checkHalfFrom(t, math.Float32frombits(r.Uint32()))
	}
}

package algo_test

import (
	"math"
	"math/bits"
	"testing"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/algo"
)

func philox(c [4]uint32, k [2]uint32) [4]uint32 {
	for range 10 {
		hi0, lo0 := bits.Mul32(0xD2511F53, c[0])
		hi1, lo1 := bits.Mul32(0xCD9E8D57, c[2])
		c = [4]uint32{hi1 ^ c[1] ^ k[0], lo1, hi0 ^ c[3] ^ k[1], lo0}
		k = [2]uint32{k[0] + 0x9E3779B9, k[1] + 0xBB67AE85}
	}
	return c
}

// The known answers that Philox's authors publish with Random123.
func TestPhiloxVectors(t *testing.T) {
	c := newContext(t)
	const wrapper = `kernel void block(global uint *out, ulong key, ulong low, ulong high) {
		uint w[4];
		philox(key, low, high, w);
		for (int k = 0; k < 4; k++) out[k] = w[k];
	}`
	k := must(must(c.Build(algo.PhiloxSource+wrapper, nil))(t).NewKernel("block"))(t)
	out := upload(t, c.Queue(), make([]uint32, 4))
	const ones = math.MaxUint32
	for _, v := range []struct {
		counter, want [4]uint32
		key           [2]uint32
	}{
		{want: [4]uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
		{[4]uint32{ones, ones, ones, ones}, [4]uint32{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}, [2]uint32{ones, ones}},
		{
			[4]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
			[4]uint32{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}, [2]uint32{0xa4093822, 0x299f31d0},
		},
	} {
		if got := philox(v.counter, v.key); got != v.want {
			t.Errorf("the reference gives %x, want %x", got, v.want)
		}
		key, counter := fromBytes[uint64](bytesOf(v.key[:])), fromBytes[uint64](bytesOf(v.counter[:]))
		check(t, c.Queue().Run(k, clx.Global(1), clx.Args{out, key[0], counter[0], counter[1]}))
		wantContents(t, c.Queue(), out, v.want[:])
	}
}

// uniform is algo.Uniform in plain Go.
func uniform[T algo.Number](r algo.Random, n int) []T {
	size := len(bytesOf(make([]T, 1)))
	perBlock := 16 / size
	var words []uint32
	for block := uint64(r.Offset / perBlock); len(words)/4 <= n/perBlock+1; block++ {
		counter := [4]uint32{uint32(block), uint32(block >> 32), uint32(r.Stream), uint32(r.Stream >> 32)}
		out := philox(counter, [2]uint32{uint32(r.Seed), uint32(r.Seed >> 32)})
		words = append(words, out[:]...)
	}
	raw := bytesOf(words)[r.Offset%perBlock*size:][:n*size]
	out := fromBytes[T](raw)
	switch out := any(out).(type) {
	case []float32:
		for i, u := range fromBytes[uint32](raw) {
			out[i] = float32(u>>8) / (1 << 24)
		}
	case []float64:
		for i, u := range fromBytes[uint64](raw) {
			out[i] = float64(u>>11) / (1 << 53)
		}
	}
	return out
}

func TestUniform(t *testing.T) {
	onOwn(t, 4, of[float32](uniforms[float32]), of[int8](uniforms[int8]), of[uint64](uniforms[uint64]), of[float64](uniforms[float64]),
		of[uint8](uniforms[uint8]), of[int16](uniforms[int16]), of[uint16](uniforms[uint16]), of[int32](uniforms[int32]),
		of[uint32](uniforms[uint32]), of[int64](uniforms[int64]))
}

func uniforms[T algo.Number](r rig) {
	for _, n := range r.lengths {
		for _, offset := range []int{0, 1 + r.rand.IntN(40), math.MaxInt - 3} {
			from := algo.Random{Seed: r.rand.Uint64(), Stream: r.rand.Uint64(), Offset: offset}
			b := upload(r, r.q, make([]T, n))
			check(r, algo.Uniform(r.q, b, from))
			wantContents(r, r.q, b, uniform[T](from, n))
		}
	}
}

func TestNormal(t *testing.T) {
	onOwn(t, 2, of[float32](normals[float32]), of[float64](normals[float64]))
}

func normals[T algo.Float](r rig) {
	tolerance := 1e-4
	if len(bytesOf([]T{0})) == 8 {
		tolerance = 1e-12
	}
	var got []T
	for _, n := range r.lengths {
		b, skip := upload(r, r.q, make([]T, n)), n%3
		check(r, algo.Normal(r.q, b, algo.Random{Seed: 9, Offset: skip}))
		got = must(b.ReadAll(r.q))(r)
		u := uniform[T](algo.Random{Seed: 9}, n+4)
		for i, v := range got {
			pair := u[(i+skip)&^1:]
			sin, cos := math.Sincos(2 * math.Pi * float64(pair[1]))
			want := math.Sqrt(-2*math.Log(1-float64(pair[0]))) * [2]float64{cos, sin}[(i+skip)%2]
			if !(math.Abs(float64(v)-want) <= tolerance) {
				r.Fatalf("element %d of %d is %v, want %v", i, n, v, want)
			}
		}
	}
	n := float64(len(got))
	for _, x := range []float64{-2, -1, 0, 0.5, 1, 2} {
		below := 0.0
		for _, v := range got {
			if float64(v) < x {
				below++
			}
		}
		if want := math.Erfc(-x/math.Sqrt2) / 2; math.Abs(below/n-want) > 2/math.Sqrt(n) {
			r.Errorf("a share of %v lies below %v, want %v", below/n, x, want)
		}
	}
}

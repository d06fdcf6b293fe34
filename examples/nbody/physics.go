package main

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"github.com/opencl/opencl/abi"
)

// Body is shared with the kernel.
type Body struct {
	Position, Velocity abi.Float2
	Mass               float32
	Galaxy             int32
}

const (
	dt        = 0.01
	softening = 0.02
)

// Points of the plane are complex numbers on the host.
func point(v abi.Float2) complex128  { return complex(float64(v[0]), float64(v[1])) }
func vector(z complex128) abi.Float2 { return abi.Float2{float32(real(z)), float32(imag(z))} }

// galaxies returns two spinning discs, each around a heavy body, that will pass close by each other.
func galaxies(n int) []Body {
	const core, disc = 1, 0.1 // masses
	random := rand.New(rand.NewPCG(1, 2))
	bodies := make([]Body, n)
	for i := range bodies {
		side := complex(float64(i%2*2-1), 0)
		position, velocity, mass := side*(1.3+0.6i), side*-0.42, float64(core)
		if i >= 2 {
			r := 0.1 + 0.6*random.Float64()
			out := cmplx.Rect(r, 2*math.Pi*random.Float64())
			spin := math.Sqrt((core + disc*r) / math.Pow(r*r+softening, 1.5))
			position, velocity, mass = position+out, velocity+out*complex(0, spin), 2*disc/float64(n-2)
		}
		bodies[i] = Body{vector(position), vector(velocity), float32(mass), int32(i % 2)}
	}
	return bodies
}

// checkStep repeats a step in double precision, for about 200 of the bodies.
func checkStep(before, after []Body) error {
	for i := len(before) - 1; i >= 0; i -= len(before)/400*2 + 1 {
		b, got := before[i], after[i]
		velocity := point(b.Velocity)
		for _, other := range before {
			d := point(other.Position) - point(b.Position)
			velocity += d * complex(dt*float64(other.Mass)/math.Pow(real(d*cmplx.Conj(d))+softening, 1.5), 0)
		}
		position := point(b.Position) + velocity*dt
		off := cmplx.Abs(point(got.Velocity)-velocity) + cmplx.Abs(point(got.Position)-position)/(1+cmplx.Abs(position))
		if !(off < 1e-3) || got.Mass != b.Mass || got.Galaxy != b.Galaxy {
			return fmt.Errorf("body %d is %v, and plain Go puts it at %v with velocity %v", i, got, vector(position), vector(velocity))
		}
	}
	return nil
}

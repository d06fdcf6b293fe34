// Nbody lets two galaxies collide under gravity, checks the result, and draws it as a PNG.
//
//	nbody [-bodies N] [-steps N] [-o FILE]
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"time"

	"github.com/opencl/opencl/clx"
)

func main() {
	bodies := flag.Int("bodies", 2000, "the `number` of bodies")
	steps := flag.Int("steps", 350, "the `number` of time steps")
	out := flag.String("o", "nbody.png", "the PNG `file` to write")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	c, err := clx.NewContext(nil)
	if err == nil {
		err = run(os.Stdout, c, *bodies, *steps, *out)
		c.Release()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "nbody:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, c *clx.Context, n, steps int, out string) error {
	if n < 4 || n > 1<<20 || steps < 1 {
		return fmt.Errorf("there must be from 4 to %d bodies, and at least one step", 1<<20)
	}
	r, err := simulate(c, galaxies(n), steps)
	if err != nil {
		return err
	}
	if err := checkStep(r.previous, r.bodies); err != nil {
		return err
	}
	drift := math.Abs(float64(r.lastEnergy/r.firstEnergy) - 1)
	if !(drift < 0.01) {
		return fmt.Errorf("the energy went from %v to %v", r.firstEnergy, r.lastEnergy)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, draw(r.bodies)); err != nil {
		return err
	}
	if err := os.WriteFile(out, file.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Fprintf(w, "%d steps of %d bodies took %v on %v\n", steps, n, r.took.Round(time.Millisecond), c.Queue().Device())
	fmt.Fprintf(w, "the last step agrees with plain Go, and the energy changed by %.4f%%\n", 100*drift)
	fmt.Fprintln(w, "wrote", out)
	return nil
}

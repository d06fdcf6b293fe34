// Blur blurs a PNG or JPEG picture with OpenCL, checks the result against plain Go, and writes it as a PNG.
// Without a picture it draws one.
//
//	blur [-o FILE] [-radius PIXELS] [PICTURE]
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"
)

func main() {
	out := flag.String("o", "blurred.png", "the PNG `file` to write")
	radius := flag.Int("radius", 8, "how many `pixels` the blur reaches, up to 1000")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: blur [-o FILE] [-radius PIXELS] [PICTURE]")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() > 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(os.Stdout, flag.Arg(0), *out, *radius); err != nil {
		fmt.Fprintln(os.Stderr, "blur:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, in, out string, radius int) error {
	if radius < 0 || radius > 1000 {
		return fmt.Errorf("the radius %d is not from 0 to 1000", radius)
	}
	picture, err := load(in)
	if err != nil {
		return err
	}
	b, err := newBlurrer()
	if err != nil {
		return err
	}
	defer b.release()

	// A driver finishes compiling at the first launch, so the second one is timed.
	if _, err := b.blur(picture, radius); err != nil {
		return err
	}
	began := time.Now()
	blurred, err := b.blur(picture, radius)
	if err != nil {
		return err
	}
	onDevice := time.Since(began)

	began = time.Now()
	want := blurInGo(picture, radius)
	inGo := time.Since(began)
	if !bytes.Equal(blurred.Pix, want.Pix) {
		return errors.New("the device's result differs from Go's")
	}
	if err := save(out, blurred); err != nil {
		return err
	}
	size := picture.Rect.Size()
	fmt.Fprintf(w, "device:   %v\n", b.context.Queue().Device())
	fmt.Fprintf(w, "OpenCL:   %v, with both transfers\n", onDevice.Round(time.Microsecond))
	fmt.Fprintf(w, "plain Go: %v, on one core, with the same result\n", inGo.Round(time.Microsecond))
	fmt.Fprintf(w, "wrote %s, %dx%d\n", out, size.X, size.Y)
	return nil
}

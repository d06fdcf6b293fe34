package main

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/opencl/opencl/clx/clxtest"
)

func TestBlurSpreadsADot(t *testing.T) {
	clxtest.Context(t, nil)
	in, out := filepath.Join(t.TempDir(), "à dot.png"), filepath.Join(t.TempDir(), "out.png")
	dot := image.NewGray(image.Rect(0, 0, 7, 5))
	dot.SetGray(3, 2, color.Gray{160})
	if err := save(in, dot); err != nil {
		t.Fatal(err)
	}
	if err := run(io.Discard, in, out, 1); err != nil {
		t.Fatal(err)
	}
	got, err := load(out)
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[image.Point]byte{{3, 2}: 40, {2, 2}: 20, {3, 3}: 20, {4, 1}: 10, {5, 2}: 0} {
		if c := got.RGBAAt(at.X, at.Y); c != (color.RGBA{want, want, want, 255}) {
			t.Errorf("pixel %v is %v, want grey %d", at, c, want)
		}
	}
}

func TestJPEGAndDamagedFile(t *testing.T) {
	clxtest.Context(t, nil)
	in, out := filepath.Join(t.TempDir(), "in.jpg"), filepath.Join(t.TempDir(), "out.png")
	var data, report bytes.Buffer
	if err := jpeg.Encode(&data, rings(7, 5), nil); err != nil {
		t.Fatal(err)
	}
	for want, content := range map[string][]byte{"7x5": data.Bytes(), "not a readable PNG or JPEG": data.Bytes()[:100]} {
		if err := os.WriteFile(in, content, 0o666); err != nil {
			t.Fatal(err)
		}
		if err := run(&report, in, out, 20); err != nil {
			report.WriteString(err.Error())
		}
		if !strings.Contains(report.String(), want) {
			t.Errorf("got %q, want %q", &report, want)
		}
	}
}

package clx_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"reflect"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

func gradient[I draw.Image](g I) I {
	for r, i := g.Bounds(), 0; i < r.Dx()*r.Dy(); i++ {
		n := uint16(i)
		g.Set(r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx(), color.NRGBA64{R: 701 * n, G: 0xffff - 523*n, B: 97 * n, A: 0xffff - 301*n})
	}
	return g
}

func subImage(g image.Image, r image.Rectangle) image.Image {
	return g.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(r)
}

func TestGoImagesRoundTrip(t *testing.T) {
	c := imageContext(t)
	whole := image.Rect(-2, 3, 7, 9)
	for _, blank := range []func() draw.Image{
		func() draw.Image { return image.NewGray(whole) },
		func() draw.Image { return image.NewGray16(whole) },
		func() draw.Image { return image.NewRGBA(whole) },
		func() draw.Image { return image.NewNRGBA(whole) },
		func() draw.Image { return image.NewRGBA64(whole) },
		func() draw.Image { return image.NewNRGBA64(whole) },
	} {
		t.Run(fmt.Sprintf("%T", blank()), func(t *testing.T) {
			src := gradient(blank())
			for _, part := range []image.Rectangle{whole, image.Rect(2, 5, 7, 9), image.Rect(-2, 4, 7, 6), image.Rect(5, 8, 7, 9)} {
				want := blank()
				for i := range part.Dx() * part.Dy() {
					x, y := part.Min.X+i%part.Dx(), part.Min.Y+i/part.Dx()
					want.Set(x, y, src.At(x, y))
				}
				made := supported(clx.NewImageFromGo(c, subImage(src, part), nil))(t)
				layers, layer := must(clx.NewImage(c, clx.Image2DArray(12, 12, 2), made.Format(), nil))(t), made.Bounds().At(1, 2, 1)
				check(t, layers.WriteGo(c.Queue(), layer, subImage(src, part)))
				for im, r := range map[*clx.Image]clx.Region{made: made.Bounds(), layers: layer} {
					got := blank()
					check(t, im.ReadGo(c.Queue(), r, subImage(got, part).(draw.Image)))
					if !reflect.DeepEqual(got, want) {
						t.Errorf("%v of a %v: got %v, want %v", part, im.Type(), got, want)
					}
				}
			}
		})
	}
}

// A round trip would hide bytes that are swapped twice or not at all.
func TestGoImagesHaveHostByteOrder(t *testing.T) {
	c := imageContext(t)
	wide, gray := image.NewRGBA64(image.Rect(0, 0, 1, 1)), image.NewGray16(image.Rect(0, 0, 1, 1))
	wide.Set(0, 0, color.RGBA64{R: 0x0102, G: 0x0304, B: 0x0506, A: 0x0708})
	wantPixels[uint16](t, must(clx.NewImageFromGo(c, wide, nil))(t), 0x0102, 0x0304, 0x0506, 0x0708)
	gray.Set(0, 0, color.Gray16{Y: 0x1234})
	wantPixels[uint16](t, supported(clx.NewImageFromGo(c, gray, nil))(t), 0x1234)
}

func TestImageFromJPEG(t *testing.T) {
	c := imageContext(t)
	var file bytes.Buffer
	check(t, jpeg.Encode(&file, gradient(image.NewRGBA(image.Rect(0, 0, 17, 11))), nil))
	part := image.Rect(3, 1, 16, 10)
	photo := subImage(must(jpeg.Decode(&file))(t), part).(*image.YCbCr)
	var want []color.RGBA
	for i := range part.Dx() * part.Dy() {
		want = append(want, color.RGBAModel.Convert(photo.At(part.Min.X+i%part.Dx(), part.Min.Y+i/part.Dx())).(color.RGBA))
	}
	wantPixels(t, must(clx.NewImageFromGo(c, photo, nil))(t), want...)
}

func TestGoImageRefusals(t *testing.T) {
	c, square := imageContext(t), image.Rect(0, 0, 2, 2)
	im := must(clx.NewImage(c, clx.Image2D(2, 2), rgba8, nil))(t)
	q, all := c.Queue(), im.Bounds()
	for words, g := range map[string]draw.Image{
		"is nil":         nil,
		"image is nil":   (*image.Gray)(nil),
		"needs 16":       &image.RGBA{Pix: make([]byte, 15), Stride: 8, Rect: square},
		"at least 8":     &image.RGBA{Pix: make([]byte, 16), Stride: 4, Rect: square},
		"is negative":    &image.RGBA{Pix: make([]byte, 16), Stride: -8, Rect: square},
		"-2x-2x1 at (0,": &image.RGBA{Rect: image.Rectangle{Min: square.Max}},
	} {
		wantError(t, errOf(clx.NewImageFromGo(c, g, nil)), abi.CL_INVALID_VALUE, words)
		wantError(t, im.WriteGo(q, all, g), abi.CL_INVALID_VALUE, words)
		wantError(t, im.ReadGo(q, all, g), abi.CL_INVALID_VALUE, words)
	}
	wantError(t, errOf(clx.NewImageFromGo(c, &image.YCbCr{Rect: square}, nil)), nil, "panic")
	wantError(t, im.WriteGo(q, all, &image.YCbCr{Rect: square}), nil, "panic")
	wantError(t, errOf(clx.NewImageFromGo(c, image.Black, nil)), abi.CL_INVALID_IMAGE_SIZE)
	wantError(t, errOf(clx.NewImageFromGo(c, image.NewRGBA(image.Rectangle{}), nil)), abi.CL_INVALID_IMAGE_SIZE)
	wantError(t, im.ReadGo(q, all, image.NewGray(square)), abi.CL_IMAGE_FORMAT_MISMATCH, "*image.Gray")
	wantError(t, im.ReadGo(q, all, image.NewCMYK(square)), abi.CL_INVALID_VALUE, "cannot be read into")
	wantError(t, im.WriteGo(q, clx.Box(1), image.NewRGBA(square)), abi.CL_INVALID_VALUE, "2x2")
	wantError(t, (*clx.Image)(nil).ReadGo(q, all, image.NewRGBA(square)), abi.CL_INVALID_MEM_OBJECT)
}

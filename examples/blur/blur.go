package main

import (
	"image"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

//go:generate go run ../../cmd/clx gen blur.cl

type blurrer struct {
	context *clx.Context
	kernels *BlurKernels
}

func newBlurrer() (*blurrer, error) {
	c, err := clx.NewContext(nil)
	if err != nil {
		return nil, err
	}
	kernels, err := LoadBlurKernels(c, nil)
	if err != nil {
		c.Release()
		return nil, err
	}
	return &blurrer{c, kernels}, nil
}

func (b *blurrer) release() { b.context.Release() }

// blur runs the kernel across and then down.
func (b *blurrer) blur(src *image.RGBA, radius int) (*image.RGBA, error) {
	channels, err := clx.NewBufferFrom(b.context, src.Pix, nil)
	if err != nil {
		return nil, err
	}
	defer channels.Release()
	pixels, err := clx.View[abi.Uchar4](channels)
	if err != nil {
		return nil, err
	}
	between, err := clx.NewBuffer[abi.Uchar4](b.context, pixels.Len(), nil)
	if err != nil {
		return nil, err
	}
	defer between.Release()

	q, dst := b.context.Queue(), image.NewRGBA(src.Rect)
	w, h, r := int32(src.Rect.Dx()), int32(src.Rect.Dy()), int32(radius)
	all := clx.Global(int(w), int(h))
	if err := b.kernels.Blur(q, all, between, pixels, w, h, r, 1, 0); err != nil {
		return nil, err
	}
	if err := b.kernels.Blur(q, all, pixels, between, w, h, r, 0, 1); err != nil {
		return nil, err
	}
	return dst, channels.Read(q, 0, dst.Pix)
}

// blurInGo does what the kernel does.
func blurInGo(src *image.RGBA, radius int) *image.RGBA {
	w, h, total := src.Rect.Dx(), src.Rect.Dy(), (radius+1)*(radius+1)
	for _, step := range []image.Point{{1, 0}, {0, 1}} {
		dst := image.NewRGBA(src.Rect)
		for y := range h {
			for x := range w {
				var sum [4]int
				for i := -radius; i <= radius; i++ {
					at := src.PixOffset(min(max(x+i*step.X, 0), w-1), min(max(y+i*step.Y, 0), h-1))
					for c, v := range src.Pix[at : at+4] {
						sum[c] += int(v) * (radius + 1 - max(i, -i))
					}
				}
				for c, v := range sum {
					dst.Pix[dst.PixOffset(x, y)+c] = byte((v + total/2) / total)
				}
			}
		}
		src = dst
	}
	return src
}

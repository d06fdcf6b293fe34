// Image resizes a JPEG or PNG photo with a sampler, and writes it as a PNG file.
//
// Usage:
//
//	go run ./examples/image [-width PIXELS] PHOTO OUT.png
package main

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"log"
	"os"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// The sampler blends the four pixels around a point. That is enough for enlarging; when shrinking, the kernel
// averages a grid of such points so that no pixel of the source is passed over.
const source = `
kernel void resize(read_only image2d_t src, sampler_t sampler, write_only image2d_t dst) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	int2 size = get_image_dim(dst);
	int2 taps = (get_image_dim(src) + size - 1) / size;
	float4 sum = 0;
	for (int y = 0; y < taps.y; y++)
		for (int x = 0; x < taps.x; x++) {
			float2 inside = ((float2)(x, y) + 0.5f) / convert_float2(taps);
			sum += read_imagef(src, sampler, (convert_float2(at) + inside) / convert_float2(size));
		}
	write_imagef(dst, at, sum / (taps.x * taps.y));
}`

func main() {
	log.SetFlags(0)
	width := flag.Int("width", 640, "width of the result in `pixels`")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: image [-width PIXELS] PHOTO OUT.png")
	}
	if err := run(flag.Arg(0), flag.Arg(1), *width); err != nil {
		log.Fatal(err)
	}
}

func run(in, out string, width int) error {
	file, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	photo, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return fmt.Errorf("%s: %w", in, err)
	}
	// Blending needs colours that are multiplied by alpha, as those of RGBA are.
	rgba := image.NewRGBA(photo.Bounds())
	draw.Draw(rgba, rgba.Rect, photo, rgba.Rect.Min, draw.Src)
	size := rgba.Rect.Size()
	resized, err := resize(rgba, width, max((width*size.Y+size.X/2)/max(size.X, 1), 1))
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, resized); err != nil {
		return err
	}
	return os.WriteFile(out, encoded.Bytes(), 0o666)
}

func resize(photo *image.RGBA, width, height int) (*image.RGBA, error) {
	c, err := clx.NewContext(nil)
	if err != nil {
		return nil, err
	}
	defer c.Release()
	src, err := clx.NewImageFromGo(c, photo, &clx.ImageOptions{Access: clx.ReadOnly})
	if err != nil {
		return nil, err
	}
	dst, err := clx.NewImage(c, clx.Image2D(width, height), src.Format(), &clx.ImageOptions{Access: clx.WriteOnly})
	if err != nil {
		return nil, err
	}
	sampler, err := c.NewSampler(&clx.SamplerOptions{
		Normalized: true,
		Addressing: abi.CL_ADDRESS_CLAMP_TO_EDGE,
		Filter:     abi.CL_FILTER_LINEAR,
	})
	if err != nil {
		return nil, err
	}
	program, err := c.Build(source, nil)
	if err != nil {
		return nil, err
	}
	kernel, err := program.NewKernel("resize")
	if err != nil {
		return nil, err
	}
	if err := c.Queue().Run(kernel, clx.Global(width, height), clx.Args{src, sampler, dst}); err != nil {
		return nil, err
	}
	resized := image.NewRGBA(image.Rect(0, 0, width, height))
	return resized, dst.ReadGo(c.Queue(), dst.Bounds(), resized)
}

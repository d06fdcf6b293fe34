package clx

import (
	"encoding/binary"
	"math"
	"reflect"
	"strings"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx/internal/layout"
	"github.com/opencl/opencl/loader"
)

// FillImage enqueues setting the region r of im to a colour (clEnqueueFillImage), also before OpenCL 1.2. The
// colour is red, green, blue and alpha as a kernel would write them, whatever the order of the channels: int32
// for the CL_SIGNED_INT types, uint32 for the CL_UNSIGNED_INT types, and float32 for the rest.
func FillImage[T float32 | int32 | uint32](q *Queue, im *Image, r Region, color [4]T, opts ...Option) error {
	c := q.begin("fill image", 0, opts)
	if c.useImage(im, r) {
		seen := layout.Builtin{Scalar: channelTypes[im.format.Type].seen, Lanes: 1}
		if got := reflect.TypeFor[T]().Name(); seen.Known() && got != seen.GoName() {
			c.check(invalid("the colour is of %s; for %v use %s", got, im.format, seen.GoName()))
		}
	}
	return c.submit(opts, func(c *command) error {
		if c.q.device.api >= v1_2 {
			return loader.EnqueueFillImage(c.queue, im.m.id(), addressOf(bytesOf(color[:])), triple(r.origin), triple(r.size), c.waits, c.wait, c.out)
		}
		pixel := im.format.encode([4]float64{float64(color[0]), float64(color[1]), float64(color[2]), float64(color[3])})
		if len(pixel) != im.pixel {
			return c.q.device.need(v1_2, "filling an image of format "+im.format.String())
		}
		return c.fillImageByCopying(im.m.id(), r, pixel)
	})
}

func (c *command) fillImageByCopying(image abi.Mem, r Region, pixel []byte) error {
	row := tile(pixel, r.size[0]*len(pixel))
	rows := tile(row, r.size[1]*len(row))
	from, err := loader.CreateBuffer(c.q.r.ctx.id(), abi.CL_MEM_READ_ONLY|abi.CL_MEM_COPY_HOST_PTR, abi.Size(len(rows)), addressOf(rows))
	if err != nil {
		return err
	}
	defer loader.ReleaseMemObject(from) // the copies retain it
	step := len(rows) / len(row)
	for z := r.origin[2]; z < r.end(2); z++ {
		for y := r.origin[1]; y < r.end(1); y += step {
			part := Box(r.size[0], min(step, r.end(1)-y)).At(r.origin[0], y, z)
			if err := loader.EnqueueCopyBufferToImage(c.queue, from, image, 0, triple(part.origin), triple(part.size), c.waits, c.wait, nil); err != nil {
				return err
			}
		}
	}
	return c.markAll()
}

// encode returns the pixel that a kernel makes of a colour, for the formats of OpenCL 1.1.
func (f ImageFormat) encode(color [4]float64) (pixel []byte) {
	unorm := func(channel, bits int) uint64 { return quantize(color[channel], 0, 1, float64(int(1)<<bits-1)) }
	put := func(v uint64) {
		pixel = append(pixel, binary.LittleEndian.AppendUint64(nil, v)[:f.channel().Size()]...)
	}
	switch f.Type {
	case abi.CL_UNORM_SHORT_565:
		put(unorm(0, 5)<<11 | unorm(1, 6)<<5 | unorm(2, 5))
		return pixel
	case abi.CL_UNORM_SHORT_555:
		put(unorm(0, 5)<<10 | unorm(1, 5)<<5 | unorm(2, 5))
		return pixel
	case abi.CL_UNORM_INT_101010:
		put(unorm(0, 10)<<20 | unorm(1, 10)<<10 | unorm(2, 10))
		return pixel
	}
	bits := 8 * f.channel().Size()
	half := math.Ldexp(1, bits-1)
	for _, name := range channelOrders[f.Order] {
		i := strings.IndexRune("rgba", name)
		if i < 0 {
			put(0)
			continue
		}
		switch v := color[i]; f.Type {
		case abi.CL_UNORM_INT8, abi.CL_UNORM_INT16:
			put(unorm(i, bits))
		case abi.CL_SNORM_INT8, abi.CL_SNORM_INT16:
			put(quantize(v, -1, 1, half-1))
		case abi.CL_SIGNED_INT8, abi.CL_SIGNED_INT16, abi.CL_SIGNED_INT32:
			put(quantize(v, -half, half-1, 1))
		case abi.CL_UNSIGNED_INT8, abi.CL_UNSIGNED_INT16, abi.CL_UNSIGNED_INT32:
			put(quantize(v, 0, 2*half-1, 1))
		case abi.CL_HALF_FLOAT:
			put(uint64(abi.HalfFrom(float32(v))))
		case abi.CL_FLOAT:
			put(uint64(math.Float32bits(float32(v))))
		}
	}
	return pixel
}

// quantize clamps, scales and rounds v to an integer in two's complement. NaN gives 0.
func quantize(v, low, high, scale float64) uint64 {
	if math.IsNaN(v) {
		return 0
	}
	return uint64(int64(math.RoundToEven(min(max(v, low), high) * scale)))
}

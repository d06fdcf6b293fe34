package clx_test

import (
	"errors"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/testenv"
)

func (im imageCase) cells() []int { return cells(im.part, 4, im.pitch) }

// tight lists the indexes of the part's elements when they lie without gaps.
func (im imageCase) tight() []int { return cells(clx.Box(len(im.cells())), 1, clx.Pitch{}) }

func negated(s []int32) []int32 {
	s = slices.Clone(s)
	for i := range s {
		s[i] = -1 - s[i]
	}
	return s
}

func TestImageTransfers(t *testing.T) {
	c := imageContext(t)
	q, other := c.Queue(), must(c.NewQueue(nil))(t)
	eachImageType(t, c, func(t *testing.T, im imageCase) {
		pitch := clx.Pitch{Row: 20, Slice: 60}
		inHost := cells(im.part.At(), 4, pitch)
		host := negated(count(inHost[len(inHost)-1] + 1))
		got := slices.Clone(host)
		check(t, clx.ReadImage(q, im.Image, im.part, got, pitch))
		wantSlice(t, got, move(host, inHost, im.pixels, im.cells()))

		gate := must(c.NewUserEvent())(t)
		written := must(clx.WriteImageAsync(q, im.Image, im.part, host, pitch, clx.After(gate.Event)))(t)
		got = make([]int32, len(im.pixels))
		read := must(clx.ReadImageAsync(other, im.Image, im.Bounds(), got, clx.Pitch{}, clx.After(written)))(t)
		check(t, gate.Complete())
		check(t, read.Wait(t.Context()))
		wantSlice(t, got, move(im.pixels, im.cells(), host, inHost))

		check(t, clx.WriteImage(q, im.Image, im.Bounds(), im.pixels, im.pitch))
		wantPixels(t, im.Image, im.pixels...)
	})
}

func TestImageCopies(t *testing.T) {
	c := imageContext(t)
	q := c.Queue()
	eachImageType(t, c, func(t *testing.T, im imageCase) {
		blank := negated(count(8 + len(im.cells())))
		b := bufferOf(t, c, blank...)
		supported(b, clx.CopyImageToBuffer(q, b, 8, im.Image, im.part))(t)
		wantContents(t, b, append(blank[:8:8], move(blank[8:], im.tight(), im.pixels, im.cells())...)...)

		check(t, b.Write(q, 0, blank))
		check(t, clx.CopyBufferToImage(q, im.Image, im.part, b, 8))
		want := move(im.pixels, im.cells(), blank[8:], im.tight())
		wantPixels(t, im.Image, want...)

		check(t, im.CopyFrom(q, im.part.At(), im.Image, im.part))
		want = move(want, cells(im.part.At(), 4, im.pitch), want, im.cells())
		wantPixels(t, im.Image, want...)
		wantError(t, im.CopyFrom(q, im.part, im.Image, im.part), abi.CL_MEM_COPY_OVERLAP)

		at, flat := im.part.Origin(), must(clx.NewImage(c, clx.Image2D(3, 1), rgbaInt, nil))(t)
		check(t, flat.CopyFrom(q, flat.Bounds(), im.Image, clx.Box(3).At(at[:]...)))
		wantPixels(t, flat, blank[8:20]...)
		check(t, clx.WriteImage(q, flat, flat.Bounds(), count(12), clx.Pitch{}))
		check(t, im.CopyFrom(q, clx.Box(3).At(at[:]...), flat, flat.Bounds()))
		wantPixels(t, im.Image, move(want, im.cells()[:12], count(12), im.tight())...)
	})
}

func TestMapImage(t *testing.T) {
	c := imageContext(t)
	q := c.Queue()
	eachImageType(t, c, func(t *testing.T, im imageCase) {
		m := must(clx.MapImage[int32](q, im.Image, im.part, clx.ReadWrite))(t)
		inMap, size := cells(im.part.At(), 4, m.Pitch()), im.part.Size()
		if len(m.Slice()) != inMap[len(inMap)-1]+1 {
			t.Fatalf("got %d elements with the pitch %+v", len(m.Slice()), m.Pitch())
		}
		got := make([]int32, len(inMap))
		wantSlice(t, move(got, im.tight(), m.Slice(), inMap), move(got, im.tight(), im.pixels, im.cells()))
		for z := range size[2] {
			for y := range size[1] {
				copy(m.Row(y, z), negated(m.Row(y, z)))
			}
		}
		if m.Row(size[1], 0) != nil || m.Row(0, -1) != nil {
			t.Error("got a row outside the region")
		}
		wantError(t, clx.FillImage(q, im.Image, im.part, abi.Int4{}), abi.CL_INVALID_OPERATION, "mapped")
		wantError(t, errOf(clx.MapImage[int32](q, im.Image, im.Bounds(), clx.ReadOnly)), abi.CL_INVALID_OPERATION, "overlaps")
		check(t, m.Unmap())
		if m.Slice() != nil || m.Row(0, 0) != nil || m.Pitch() != (clx.Pitch{}) {
			t.Error("the mapping outlives Unmap")
		}
		want := move(im.pixels, im.cells(), negated(im.pixels), im.cells())
		wantPixels(t, im.Image, want...)

		gate := must(c.NewUserEvent())(t)
		later, _, err := clx.MapImageAsync[abi.Int4](q, im.Image, im.part, clx.ReadOnly, clx.After(gate.Event))
		check(t, errors.Join(err, gate.Complete()))
		last := im.cells()[len(inMap)-4]
		wantSlice(t, later.Row(size[1]-1, size[2]-1)[2][:], want[last:last+4])
		check(t, later.Unmap())

		m = must(clx.MapImage[int32](q, im.Image, im.part, clx.WriteOnly))(t)
		for i, cell := range cells(im.part.At(), 4, m.Pitch()) {
			m.Slice()[cell] = im.pixels[im.cells()[i]]
		}
		m.Release()
		wantPixels(t, im.Image, im.pixels...)
	})
}

func TestFillImage(t *testing.T) {
	for name, version := range map[string]abi.Version{"newest": math.MaxUint32, "1.1": abi.MakeVersion(1, 1, 0)} {
		t.Run(name, func(t *testing.T) {
			c := imageContext(t)
			clx.LimitVersion(t, c, version)
			eachImageType(t, c, func(t *testing.T, im imageCase) {
				var filled clx.Event
				color := abi.Int4{-1, 2, math.MinInt32, math.MaxInt32}
				check(t, clx.FillImage(c.Queue(), im.Image, im.part, color, clx.Record(&filled)))
				check(t, filled.Wait(t.Context()))
				wantPixels(t, im.Image, move(im.pixels, im.cells(), slices.Repeat(color[:], len(im.cells())/4), im.tight())...)
			})
		})
	}
}

// The driver's fill and the one for OpenCL 1.1 must make the same pixel.
func TestFillImageConvertsColours(t *testing.T) {
	for name, version := range map[string]abi.Version{"newest": math.MaxUint32, "1.1": abi.MakeVersion(1, 1, 0)} {
		t.Run(name, func(t *testing.T) {
			c := imageContext(t)
			clx.LimitVersion(t, c, version)
			color := abi.Float4{0.2, 1.5, -2, 0.6}
			wantFill(t, c, abi.CL_RGBA, abi.CL_UNORM_INT8, color, []uint8{51, 255, 0, 153})
			wantFill(t, c, abi.CL_BGRA, abi.CL_UNORM_INT8, color, []uint8{0, 255, 51, 153})
			wantFill(t, c, abi.CL_ARGB, abi.CL_UNORM_INT8, color, []uint8{153, 51, 255, 0})
			wantFill(t, c, abi.CL_sRGBA, abi.CL_UNORM_INT8, color, []uint8{124, 255, 0, 153})
			wantFill(t, c, abi.CL_A, abi.CL_UNORM_INT8, color, []uint8{153})
			wantFill(t, c, abi.CL_R, abi.CL_UNORM_INT16, color, []uint16{13107})
			wantFill(t, c, abi.CL_RGBA, abi.CL_SNORM_INT8, abi.Float4{0.2, 1.5, -1, 0}, []int8{25, 127, -127, 0})
			wantFill(t, c, abi.CL_RGBA, abi.CL_FLOAT, color, color[:])
			wantFill(t, c, abi.CL_RGBA, abi.CL_HALF_FLOAT, abi.Float4{1, -2, 0.5, 0}, []abi.Half{0x3c00, 0xc000, 0x3800, 0})
			wantFill(t, c, abi.CL_RGBA, abi.CL_SIGNED_INT8, abi.Int4{-300, 300, -5, 5}, []int8{-128, 127, -5, 5})
			wantFill(t, c, abi.CL_RGBA, abi.CL_UNSIGNED_INT16, abi.Uint4{70000, 1, 2, 3}, []uint16{65535, 1, 2, 3})
			wantFill(t, c, abi.CL_RGB, abi.CL_UNORM_SHORT_565, color, []uint16{6<<11 | 63<<5})
		})
	}
}

func wantFill[C float32 | int32 | uint32, T comparable](t *testing.T, c *clx.Context, order abi.ChannelOrder, typ abi.ChannelType, color [4]C, want []T) {
	t.Run(order.String()+"_"+typ.String(), func(t *testing.T) {
		im := supported(clx.NewImage(c, clx.Image2D(2, 2), clx.ImageFormat{Order: order, Type: typ}, &clx.ImageOptions{Access: clx.ReadOnly}))(t)
		check(t, clx.FillImage(c.Queue(), im, im.Bounds(), color))
		wantPixels(t, im, slices.Repeat(want, 4)...)
	})
}

func TestImageCommandRefusals(t *testing.T) {
	c := imageContext(t)
	q, none, host := c.Queue(), clx.Pitch{}, make([]byte, 64)
	im := must(clx.NewImageFrom(c, clx.Image2D(4, 4), rgba8, host, nil))(t)
	ints, b := must(clx.NewImage(c, clx.Image2D(4, 4), rgbaInt, nil))(t), bufferOf(t, c, host...)
	released := must(clx.NewImage(c, clx.Image2D(4, 4), rgba8, nil))(t)
	released.Release()
	foreign := must(clx.NewImage(newContext(t), clx.Image2D(4, 4), rgba8, nil))(t)
	all, two := im.Bounds(), clx.Box(2, 2)

	for _, test := range []struct {
		im   *clx.Image
		r    clx.Region
		want error
	}{
		{nil, all, abi.CL_INVALID_MEM_OBJECT},
		{released, all, clx.ErrReleased},
		{foreign, all, abi.CL_INVALID_CONTEXT},
		{im, clx.Region{}, abi.CL_INVALID_VALUE},
		{im, two.At(3), abi.CL_INVALID_VALUE},
		{im, two.At(0, -1), abi.CL_INVALID_VALUE},
		{im, two.At(0, 0, 1), abi.CL_INVALID_VALUE},
		{im, two.At(math.MaxInt), abi.CL_INVALID_VALUE},
	} {
		wantError(t, clx.ReadImage(q, test.im, test.r, host, none), test.want)
		wantError(t, errOf(clx.WriteImageAsync(q, test.im, test.r, host, none)), test.want)
		wantError(t, clx.FillImage(q, test.im, test.r, abi.Float4{}), test.want)
		wantError(t, errOf(clx.MapImage[byte](q, test.im, test.r, clx.ReadOnly)), test.want)
		wantError(t, im.CopyFrom(q, two, test.im, test.r), test.want)
		wantError(t, test.im.CopyFrom(q, test.r, im, two), test.want)
		wantError(t, clx.CopyImageToBuffer(q, b, 0, test.im, test.r), test.want)
		wantError(t, clx.CopyBufferToImage(q, test.im, test.r, b, 0), test.want)
	}
	const bad = abi.CL_INVALID_VALUE
	wantError(t, clx.ReadImage(nil, im, all, host, none), abi.CL_INVALID_COMMAND_QUEUE)
	wantError(t, clx.ReadImage(q, im, all, host[:63], none), bad, "needs 64 elements, and the slice has 63")
	wantError(t, clx.ReadImage(q, im, all, host, clx.Pitch{Row: math.MaxInt}), bad, "out of bounds")
	wantError(t, clx.ReadImage(q, im, two, host, clx.Pitch{Row: 4}), bad, "row pitch of at least 8")
	wantError(t, clx.ReadImage(q, im, two, host, clx.Pitch{Row: 9}), bad, "whole number of pixels")
	wantError(t, clx.ReadImage(q, im, two, make([]float32, 16), none), bad, "float32", "use uint8")
	wantError(t, errOf(clx.MapImage[*int](q, im, two, clx.ReadOnly)), bad, "pointer")
	wantError(t, clx.FillImage(q, im, two, abi.Int4{}), bad, "use float32")
	wantError(t, im.CopyFrom(q, two, ints, two), abi.CL_IMAGE_FORMAT_MISMATCH)
	wantError(t, im.CopyFrom(q, two, im, clx.Box(1).At(3, 3)), bad, "differ in size")
	wantError(t, clx.CopyImageToBuffer(q, b, 4, im, all), bad, "out of bounds")
	wantError(t, clx.CopyBufferToImage(q, im, two, b, 1), bad, "whole number of pixels")
	wantError(t, clx.CopyBufferToImage[byte](q, im, two, nil, 0), abi.CL_INVALID_MEM_OBJECT, "buffer is nil")

	empty := clx.Box(0, 2)
	check(t, errors.Join(clx.WriteImage[byte](q, im, empty, nil, none), clx.FillImage(q, im, empty, abi.Float4{1, 1, 1, 1}),
		im.CopyFrom(q, empty, im, empty), clx.CopyBufferToImage(q, im, empty, b, 0), must(clx.MapImage[byte](q, im, empty, clx.WriteOnly))(t).Unmap()))
	wantPixels(t, im, make([]color.RGBA, 16)...)
}

// Drivers have special cases for regions that are one pixel, row or slice thick.
func TestImageCommandsOnRandomRegions(t *testing.T) {
	c := imageContext(t)
	q, random := c.Queue(), rand.New(rand.NewPCG(3, 4))
	eachImageType(t, c, func(t *testing.T, im imageCase) {
		check(t, q.Migrate([]clx.Mem{im.Image}, 0))
		for range testenv.Count(100) {
			var size, at [3]int
			for i, n := range im.Bounds().Size() {
				size[i] = 1 + random.IntN(n)*random.IntN(2)
				at[i] = random.IntN(n - size[i] + 1)
			}
			im.part = clx.Box(size[:]...).At(at[:]...)
			pitch := clx.Pitch{Row: 4 * (size[0] + random.IntN(2))}
			pitch.Slice = pitch.Row * (size[1] + random.IntN(2))
			inHost := cells(im.part.At(), 4, pitch)
			host := negated(count(inHost[len(inHost)-1] + 1))

			check(t, clx.WriteImage(q, im.Image, im.part, host, pitch))
			wantPixels(t, im.Image, move(im.pixels, im.cells(), host, inHost)...)
			m := must(clx.MapImage[int32](q, im.Image, im.part, clx.ReadWrite))(t)
			mapped, inImage := m.Slice(), im.cells()
			for i, cell := range cells(im.part.At(), 4, m.Pitch()) {
				mapped[cell] = im.pixels[inImage[i]]
			}
			check(t, m.Unmap())
			wantPixels(t, im.Image, im.pixels...)
			want := move(host, inHost, im.pixels, im.cells())
			check(t, clx.ReadImage(q, im.Image, im.part, host, pitch))
			if wantSlice(t, host, want); t.Failed() {
				t.Fatalf("with the region %v and the pitch %+v", im.part, pitch)
			}
		}
	})
}

package clx

import (
	"reflect"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

var imageKind = newKind("image", abi.CL_INVALID_MEM_OBJECT, loader.ReleaseMemObject)

// ImageOptions configures an image. The zero value is the default. For an image over a buffer, ReadWrite means
// the buffer's access.
type ImageOptions struct {
	Access     Access // of kernels
	HostAccess Access // of transfers and maps

	// HostMemory asks for memory that the host can reach (CL_MEM_ALLOC_HOST_PTR).
	HostMemory bool
}

// An Image is pixels in a context's memory, which kernels read and write through OpenCL C's image functions.
// As an argument it must have the parameter's type and allow its access qualifier.
//
// The functions that move pixels, such as [ReadImage], take any element type that fits the format: that of a
// channel, such as float32 for CL_FLOAT; an array or struct that is one pixel, such as abi.Float4; or byte.
type Image struct {
	m      *memory
	shape  ImageShape
	format ImageFormat
	pixel  int // bytes
	row    int // bytes from row to row in the buffer that it lies over, or 0
}

// NewImage makes an image whose pixels are undefined until they are written (clCreateImage; before OpenCL 1.2,
// clCreateImage2D or clCreateImage3D). All of the context's devices must support images. A format that they lack
// is errors.ErrUnsupported, with a list of near ones.
func NewImage(c *Context, shape ImageShape, format ImageFormat, o *ImageOptions) (*Image, error) {
	return create("create image", c.ref(), contextKind, func() (*Image, error) {
		return c.newImage(shape, format, orZero(o), nil)
	})
}

// NewImageFrom makes an image that holds a copy of pixels, which has all of them, row after row without gaps.
func NewImageFrom[T any](c *Context, shape ImageShape, format ImageFormat, pixels []T, o *ImageOptions) (*Image, error) {
	return create("create image", c.ref(), contextKind, func() (*Image, error) {
		return c.newImage(shape, format, orZero(o), func(size int) ([]byte, error) {
			if err := format.checkElem(reflect.TypeFor[T](), format.PixelSize()); err != nil {
				return nil, err
			}
			if want := size / sizeOf[T](); len(pixels) != want {
				return nil, invalid("got %d elements, and the image has %d", len(pixels), want)
			}
			return bytesOf(pixels), nil
		})
	})
}

// newImage calls contents, unless that is nil, once the image is known to be possible.
func (c *Context) newImage(shape ImageShape, format ImageFormat, o ImageOptions, contents func(size int) ([]byte, error)) (*Image, error) {
	im, flags, err := c.planImage(shape, format, o)
	if err != nil {
		return nil, err
	}
	if o.HostMemory {
		flags |= abi.CL_MEM_ALLOC_HOST_PTR
	}
	var data []byte
	if contents != nil {
		if data, err = contents(im.m.size); err != nil {
			return nil, err
		}
		flags |= abi.CL_MEM_COPY_HOST_PTR
	}
	var h abi.Mem
	switch d := shape.desc(); {
	case c.need(v1_2, "") == nil:
		h, err = loader.CreateImage(c.id(), flags, format.raw(), d, addressOf(data))
	case shape.typ == abi.CL_MEM_OBJECT_IMAGE2D:
		h, err = loader.CreateImage2D(c.id(), flags, format.raw(), d.ImageWidth, d.ImageHeight, 0, addressOf(data))
	case d.ImageDepth == 1:
		err = c.need(v1_2, "a 3D image with a depth of 1")
	default:
		h, err = loader.CreateImage3D(c.id(), flags, format.raw(), d.ImageWidth, d.ImageHeight, d.ImageDepth, 0, 0, addressOf(data))
	}
	if err != nil {
		return nil, err
	}
	c.ownMemory(im.m, &object{handle: uintptr(h), kind: imageKind})
	return im, nil
}

func (f ImageFormat) raw() *abi.ImageFormat {
	return &abi.ImageFormat{ImageChannelOrder: f.Order, ImageChannelDataType: f.Type}
}

// planImage checks an image, and returns it without a handle.
func (c *Context) planImage(shape ImageShape, format ImageFormat, o ImageOptions) (*Image, abi.MemFlags, error) {
	flags, err := c.accessFlags(o.Access, o.HostAccess)
	if err == nil {
		err = c.checkShape(shape)
	}
	if err == nil {
		err = c.checkFormat(format, shape.typ, o.Access)
	}
	if err != nil {
		return nil, 0, err
	}
	size, err := c.checkAlloc(shape.pixels(), format.PixelSize())
	m := &memory{typ: shape.typ, size: size, access: o.Access, hostAccess: o.HostAccess}
	return &Image{m: m, shape: shape, format: format, pixel: format.PixelSize()}, flags, err
}

// NewImageOver makes an image whose pixels are the start of b, and which keeps that memory after b is released.
// The shape is an [Image1D], for an image1d_buffer_t, or an [Image2D], whose rows start every rowPitch elements
// (0: without gaps). A 2D image needs cl_khr_image2d_from_buffer, and a pitch that is a multiple of
// CL_DEVICE_IMAGE_PITCH_ALIGNMENT pixels.
func NewImageOver[T any](b *Buffer[T], shape ImageShape, format ImageFormat, rowPitch int, o *ImageOptions) (*Image, error) {
	return create("create image", b.memory().asRef(), bufferKind, func() (*Image, error) {
		return b.m.imageOver(reflect.TypeFor[T](), shape, format, rowPitch, orZero(o))
	})
}

func (m *memory) imageOver(elem reflect.Type, shape ImageShape, format ImageFormat, rowPitch int, o ImageOptions) (*Image, error) {
	c := m.ctx
	if o.Access == ReadWrite {
		o.Access = m.access
	}
	if o.HostAccess == ReadWrite {
		o.HostAccess = m.hostAccess
	}
	switch {
	case o.HostMemory:
		return nil, invalid("an image over a buffer lies where the buffer does, and cannot ask for HostMemory")
	case !m.access.allows(o.Access) || !m.hostAccess.allows(o.HostAccess):
		return nil, invalid("an image cannot have more access than its buffer, which is %v for kernels and %v for the host", m.access, m.hostAccess)
	case shape.typ == abi.CL_MEM_OBJECT_IMAGE1D:
		shape.typ = abi.CL_MEM_OBJECT_IMAGE1D_BUFFER
	case shape.typ != abi.CL_MEM_OBJECT_IMAGE2D:
		return nil, refuse(abi.CL_INVALID_IMAGE_DESCRIPTOR, "an image over a buffer is an Image1D or an Image2D")
	}
	im, flags, err := c.planImage(shape, format, o)
	if err == nil {
		err = format.checkElem(elem, im.pixel)
	}
	if err != nil {
		return nil, err
	}
	size := int(elem.Size())
	rows, err := locate("buffer", shape.bounds(), im.pixel, Pitch{Row: rowPitch}, m.size/size, size)
	if err != nil {
		return nil, err
	}
	d := shape.desc()
	if d.MemObject = m.id(); shape.typ == abi.CL_MEM_OBJECT_IMAGE2D {
		im.row = max(rows.row, product(rowPitch, size))
		if err := m.checkRows(im); err != nil {
			return nil, err
		}
		d.ImageRowPitch, im.m.size = abi.Size(im.row), im.row*shape.size[1]
	}
	h, err := loader.CreateImage(c.id(), flags, format.raw(), d, nil)
	if err != nil {
		return nil, err
	}
	im.m.root, im.m.origin = m.root, m.origin
	m.o.Hold()
	im.m.own(c, &object{handle: uintptr(h), kind: imageKind, parent: m.o})
	return im, nil
}

// checkRows refuses a 2D image that cannot lie over m.
func (m *memory) checkRows(im *Image) error {
	for _, d := range m.ctx.devices {
		if !d.HasExtension("cl_khr_image2d_from_buffer") && d.version.Major() != 2 {
			return unsupported("%s has no 2D images over buffers (cl_khr_image2d_from_buffer)", d)
		}
		pixels, err := deviceValue[uint32](d, abi.CL_DEVICE_IMAGE_PITCH_ALIGNMENT)
		if err != nil {
			return err
		}
		if step := max(int(pixels), 1) * im.pixel; im.row%step != 0 {
			return invalid("the row pitch is %d bytes, and %s needs a multiple of %d", im.row, d, step)
		}
	}
	if need := product(im.row, im.shape.size[1]); need > m.size {
		return invalid("the image's rows, with their gaps, need %d bytes, and the buffer has %d", need, m.size)
	}
	return nil
}

// ImportImage returns the image that another library made in c, and retains it (clRetainMemObject). The caller's
// own reference stays the caller's.
func ImportImage(c *Context, h abi.Mem) (*Image, error) {
	return create("import image", c.ref(), contextKind, func() (*Image, error) {
		m, err := c.describeMemory(h, imageKind)
		if err != nil {
			return nil, err
		}
		t, ok := imageTypes[m.typ]
		if !ok {
			return nil, refuse(abi.CL_INVALID_MEM_OBJECT, "the handle is a %v, not an image", m.typ)
		}
		im := &Image{m: m, shape: ImageShape{m.typ, [3]int{1, 1, 1}}}
		r := reader[abi.ImageInfo]{get: getter(loader.GetImageInfo, h)}
		read(&r, abi.CL_IMAGE_FORMAT, &im.format)
		read(&r, abi.CL_IMAGE_ELEMENT_SIZE, &im.pixel)
		for axis, key := range t.sizes {
			read(&r, key, &im.shape.size[axis])
		}
		if r.err != nil {
			return nil, r.err
		}
		if m.size = product(im.shape.pixels(), im.pixel); m.size <= 0 {
			return nil, unsupported("the driver gives no size for this image of format %v", im.format)
		}
		if err := loader.RetainMemObject(h); err != nil {
			return nil, err
		}
		c.ownMemory(m, &object{handle: uintptr(h), kind: imageKind})
		return im, nil
	})
}

func (im *Image) memory() *memory { return orZero(im).m }

func (*Image) describe() argType { return argType{class: imageClass, read: readMemory} }

// Type returns the type, such as abi.CL_MEM_OBJECT_IMAGE2D.
func (im *Image) Type() abi.MemObjectType { return orZero(im).shape.typ }

// Format returns the format.
func (im *Image) Format() ImageFormat { return orZero(im).format }

// Bounds returns the region that is the whole image.
func (im *Image) Bounds() Region { return orZero(im).shape.bounds() }

// Size returns the bytes of the pixels; for an image over a buffer, with the gaps between its rows.
func (im *Image) Size() int { return im.memory().bytes() }

// Context returns the image's context.
func (im *Image) Context() *Context { return im.memory().asRef().context() }

// Handle lends the raw handle, which is valid while im is reachable and not released.
func (im *Image) Handle() abi.Mem { return abi.Mem(im.memory().asRef().lend()) }

// Release releases the image (clReleaseMemObject). Commands already enqueued still run.
func (im *Image) Release() { im.memory().asRef().release() }

// An ImageInfo is a key of clGetImageInfo whose value is a T. It works like [DeviceInfo].
type ImageInfo[T any] uint32

// Get returns the key's value for im.
func (key ImageInfo[T]) Get(im *Image) (T, error) {
	return askPlain[T](im.memory().asRef(), imageKind, loader.GetImageInfo, abi.ImageInfo(key))
}

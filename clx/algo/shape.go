package algo

import (
	"math/bits"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// A shape says how work is divided on a device. Reductions, scans and sorts cut their input into spans, and give
// each to a work-group. On a CPU that is one work-item with a plain loop. On a GPU it goes through the span in
// tiles of group * items elements.
type shape struct {
	group    int // a power of two
	items    int // odd, and less than 16
	minSpan  int
	maxSpans int // beyond this many, spans grow; 0 if they never do

	// Maps and random numbers need no spans.
	flatGroup, flatItems int

	doubles bool
}

type shapeKey struct{ d *clx.Device }

func shapeOf(d *clx.Device) shape {
	if d.Type()&(abi.CL_DEVICE_TYPE_CPU|abi.CL_DEVICE_TYPE_GPU) == abi.CL_DEVICE_TYPE_CPU {
		return serialShape(d)
	}
	return tiledShape(d)
}

func serialShape(d *clx.Device) shape {
	s := tiledShape(d)
	// Spans must not grow: Mesa's llvmpipe silently ends a work-item's loops after 65,535 rounds in all.
	s.group, s.items, s.minSpan, s.maxSpans, s.flatItems = 1, 1, 1<<14, 0, 1
	return s
}

func tiledShape(d *clx.Device) shape {
	const localPerItem = 128 // bytes; the sort needs the most
	limit := max(min(256, d.MaxWorkGroupSize(), d.LocalMemSize()/localPerItem), 1)
	group := 1 << (bits.Len(uint(limit)) - 1)
	return shape{
		group: group, items: 15,
		minSpan:   4 * 256 * 15, // keeps the sort's table under a tenth of one-byte keys
		maxSpans:  32 * d.ComputeUnits(),
		flatGroup: group, flatItems: 4,
		doubles: d.HasExtension("cl_khr_fp64"),
	}
}

// itemsOf returns how many elements of that size a work-item takes from a tile, within its share of local memory.
func (s shape) itemsOf(size int) int {
	if size > 4 {
		return max(s.items/3, 1) | 1
	}
	return s.items
}

// cut returns the length of the spans of n elements, and their number, which is at least 1.
func (s shape) cut(n int) (span, spans int) {
	span = s.minSpan
	if tile := s.group * s.items; s.maxSpans > 0 {
		span = max(span, ceilDiv(ceilDiv(n, s.maxSpans), tile)*tile)
	}
	return span, max(ceilDiv(n, span), 1)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

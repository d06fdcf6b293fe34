package main

import (
	"image"
	"image/color"
	"math"
)

// draw shows each body as a spot of light in the colour of its galaxy.
func draw(bodies []Body) *image.RGBA {
	const size, reach = 800, 3 // pixels across; the distance from the middle to an edge
	light := make([][size][2]float64, size)
	for _, b := range bodies {
		x, y := (1+float64(b.Position[0])/reach)*size/2, (1-float64(b.Position[1])/reach)*size/2
		for row := max(int(y)-2, 0); row <= min(int(y)+2, size-1); row++ {
			for col := max(int(x)-2, 0); col <= min(int(x)+2, size-1); col++ {
				d := math.Hypot(float64(col)-x, float64(row)-y)
				light[row][col][b.Galaxy] += math.Exp(-d*d/1.5) * 100 / math.Sqrt(float64(len(bodies)))
			}
		}
	}
	picture := image.NewRGBA(image.Rect(0, 0, size, size))
	shade := func(v float64) uint8 { return uint8(255 * (1 - math.Exp(-v))) }
	for row := range size {
		for col, l := range &light[row] {
			picture.SetRGBA(col, row, color.RGBA{shade(l[0] + l[1]/5), shade((l[0] + l[1]) / 2), shade(l[0]/5 + l[1]), 255})
		}
	}
	return picture
}

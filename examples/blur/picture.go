package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"os"
)

const maxPixels = 1 << 28

// load reads a picture, or draws one for an empty name. Its colours are multiplied by their alpha, so that
// transparent pixels lend none to a blur.
func load(name string) (*image.RGBA, error) {
	if name == "" {
		return rings(1600, 1200), nil
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if c, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && int64(c.Width)*int64(c.Height) > maxPixels {
		return nil, fmt.Errorf("%s: %dx%d is past the limit of %d pixels", name, c.Width, c.Height, maxPixels)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("%s is not a readable PNG or JPEG: %w", name, err)
	}
	picture := image.NewRGBA(image.Rectangle{Max: decoded.Bounds().Size()})
	draw.Draw(picture, picture.Rect, decoded, decoded.Bounds().Min, draw.Src)
	return picture, nil
}

// rings draws rings that narrow outwards, so that a blur washes out the edges first.
func rings(w, h int) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, w, h))
	for y := range h {
		for x := range w {
			c := color.RGBA{20, 20, 40, 255}
			if dx, dy := x-w/2, y-h/2; (dx*dx+dy*dy)/9000%2 == 0 {
				c = color.RGBA{byte(255 * x / w), byte(255 * y / h), 220, 255}
			}
			picture.SetRGBA(x, y, c)
		}
	}
	return picture
}

func save(name string, picture image.Image) error {
	var data bytes.Buffer
	if err := png.Encode(&data, picture); err != nil {
		return err
	}
	return os.WriteFile(name, data.Bytes(), 0o666)
}

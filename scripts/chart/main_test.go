package main

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"
	"testing"
)

const output = `goos: linux
BenchmarkCall/lib=empty/arm=cgo-usual-16   100   50.5 ns/op   4 B/op
BenchmarkCall/lib=empty/arm=clx            100   90 ns/op
BenchmarkCall/lib=driver/arm=clx           100   1 ns/op
BenchmarkCall/lib=empty/arm=clx            100   10 ns/op
BenchmarkCall/lib=empty/arm=clx            100   20 ns/op
`

func TestMedians(t *testing.T) {
	if got, want := bars(output, "Call/lib=empty"), []bar{{"cgo-usual", 50.5}, {"clx", 20}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDraw(t *testing.T) {
	var svg strings.Builder
	if err := draw(&svg, output); err != nil {
		t.Fatal(err)
	}
	var parsed struct {
		Rects []struct{} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(svg.String()), &parsed); err != nil || len(parsed.Rects) != 3 {
		t.Errorf("got %d rectangles and error %v from\n%s", len(parsed.Rects), err, &svg)
	}
	if draw(io.Discard, "PASS") == nil {
		t.Error("drew a chart of nothing")
	}
}

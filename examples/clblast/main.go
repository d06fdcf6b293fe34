// Clblast multiplies two matrices in clx buffers with CLBlast's SGEMM, and checks the product. It calls the
// library through purego, and needs Linux and libclblast.so.1 (Debian and Ubuntu: libclblast1).
package main

import (
	"fmt"
	"log"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
)

// sgemmFunc is CLBlastSgemm, which enqueues c = alpha*a*b + beta*c and returns 0 or a status.
type sgemmFunc func(layout, aTranspose, bTranspose int32, m, n, k abi.Size, alpha float32,
	a abi.Mem, aOffset, aStride abi.Size, b abi.Mem, bOffset, bStride abi.Size, beta float32,
	c abi.Mem, cOffset, cStride abi.Size, queue *abi.CommandQueue, event *abi.Event) int32

const rowMajor, noTranspose = 101, 111

func main() {
	const m, n, k = 48, 32, 40
	if err := run(m, n, k); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("CLBlast's product of a %dx%d and a %dx%d matrix is right\n", m, k, k, n)
}

func run(m, n, k int) error {
	sgemm, err := loadSGEMM()
	if err != nil {
		return err
	}
	c, err := clx.NewContext(nil)
	if err != nil {
		return err
	}
	defer c.Release()
	a, b := matrix(m, k), matrix(k, n)
	product, err := multiply(c, sgemm, a, b, m, n, k)
	if err != nil {
		return err
	}
	for i, got := range product {
		var want float32
		for j := range k {
			want += a[i/n*k+j] * b[j*n+i%n]
		}
		if got != want {
			return fmt.Errorf("row %d, column %d of the product is %v, want %v", i/n, i%n, got, want)
		}
	}
	return nil
}

// matrix returns small whole numbers, whose products add up exactly in any order.
func matrix(rows, columns int) []float32 {
	v := make([]float32, rows*columns)
	for i := range v {
		v[i] = float32(i*7%11 - 5)
	}
	return v
}

// multiply returns the product of the m by k matrix a and the k by n matrix b.
func multiply(c *clx.Context, sgemm sgemmFunc, a, b []float32, m, n, k int) ([]float32, error) {
	var buffers [3]*clx.Buffer[float32]
	for i, data := range [][]float32{a, b, make([]float32, m*n)} {
		var err error
		if buffers[i], err = clx.NewBufferFrom(c, data, nil); err != nil {
			return nil, err
		}
		defer buffers[i].Release() // which also keeps the handle valid until then
	}
	err := c.Queue().RunRaw(func(q abi.CommandQueue) error {
		m, n, k := abi.Size(m), abi.Size(n), abi.Size(k)
		status := sgemm(rowMajor, noTranspose, noTranspose, m, n, k,
			1, buffers[0].Handle(), 0, k, buffers[1].Handle(), 0, n,
			0, buffers[2].Handle(), 0, n, &q, nil)
		if status != 0 {
			return fmt.Errorf("CLBlastSgemm: %w", abi.Status(status))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return buffers[2].ReadAll(c.Queue())
}

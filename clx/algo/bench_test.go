package algo_test

import (
	"flag"
	"reflect"
	"testing"
	"time"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/algo"
)

var benchLength = flag.Int("n", 1<<22, "the `number` of elements in benchmarks")

// measure times f until the device is done, as the programs of benchmarks/peers do, and reports the least time. Before
// each call dst is made a copy of src, which is random.
func measure[T algo.Number](b *testing.B, f func(q *clx.Queue, dst, src *clx.Buffer[T]) error) {
	b.Run(reflect.TypeFor[T]().Name(), func(b *testing.B) {
		q, n := newContext(b).Queue(), *benchLength
		src, dst := must(clx.NewBuffer[T](q.Context(), n, nil))(b), must(clx.NewBuffer[T](q.Context(), n, nil))(b)
		check(b, algo.Uniform(q, src, algo.Random{}))
		once := func() time.Duration {
			check(b, dst.CopyFrom(q, 0, src, 0, n))
			check(b, q.Finish())
			start := time.Now()
			err, finishErr := f(q, dst, src), q.Finish()
			elapsed := time.Since(start)
			check(b, err)
			check(b, finishErr)
			return elapsed
		}
		once() // builds the kernels
		least := time.Hour
		for b.Loop() {
			least = min(least, once())
		}
		b.ReportMetric(float64(least), "ns/op")
	})
}

func BenchmarkSum(b *testing.B) {
	measure(b, func(q *clx.Queue, _, src *clx.Buffer[float32]) error { return errOf(algo.Sum(q, src)) })
	measure(b, func(q *clx.Queue, _, src *clx.Buffer[uint32]) error { return errOf(algo.Sum(q, src)) })
}

func BenchmarkScan(b *testing.B) {
	measure(b, func(q *clx.Queue, dst, src *clx.Buffer[float32]) error { return algo.InclusiveSum(q, dst, src) })
	measure(b, func(q *clx.Queue, dst, src *clx.Buffer[uint32]) error { return algo.InclusiveSum(q, dst, src) })
}

func BenchmarkSort(b *testing.B) {
	measure(b, func(q *clx.Queue, dst, _ *clx.Buffer[uint32]) error { return algo.Sort(q, dst) })
}

func BenchmarkSortByKey(b *testing.B) {
	var values *clx.Buffer[uint32]
	measure(b, func(q *clx.Queue, dst, _ *clx.Buffer[float32]) error {
		if values.Context() != q.Context() {
			values = upload(b, q, make([]uint32, dst.Len()))
		}
		return algo.SortByKey(q, dst, values)
	})
}

func BenchmarkMap(b *testing.B) {
	measure(b, func(q *clx.Queue, dst, src *clx.Buffer[float32]) error {
		return algo.Map(q, dst, "a*x + y", algo.Vars{"a": float32(2), "x": src, "y": dst})
	})
}

func BenchmarkMin(b *testing.B) {
	measure(b, func(q *clx.Queue, _, src *clx.Buffer[float32]) error { return errOf(algo.Min(q, src)) })
}

func BenchmarkMinIndex(b *testing.B) {
	measure(b, func(q *clx.Queue, _, src *clx.Buffer[float32]) error { return errOf(algo.MinIndex(q, src)) })
}

func BenchmarkReduce(b *testing.B) {
	measure(b, func(q *clx.Queue, _, src *clx.Buffer[uint32]) error { return errOf(algo.Reduce(q, src, "a ^ b", 0)) })
}

func BenchmarkFilter(b *testing.B) {
	measure(b, func(q *clx.Queue, dst, src *clx.Buffer[float32]) error {
		return errOf(algo.Filter(q, dst, src, "x < 0.5f", nil))
	})
}

func BenchmarkUniform(b *testing.B) {
	measure(b, func(q *clx.Queue, dst, _ *clx.Buffer[float32]) error { return algo.Uniform(q, dst, algo.Random{}) })
}

func BenchmarkNormal(b *testing.B) {
	measure(b, func(q *clx.Queue, dst, _ *clx.Buffer[float32]) error { return algo.Normal(q, dst, algo.Random{}) })
}

"""Times the sum, scan and sort of PyOpenCL or CuPy as the benchmarks of clx/algo time theirs.

usage: algo.py pyopencl|cupy ELEMENTS

Each line is a name, a number of calls and their least time, in the form of Go's benchmarks.
"""

import sys
import time

import numpy as np


def pyopencl_work(data):
    import pyopencl as cl
    import pyopencl.array as array
    from pyopencl.algorithm import RadixSort
    from pyopencl.scan import InclusiveScanKernel
    from pyopencl.tools import ImmediateAllocator, MemoryPool

    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    pool = MemoryPool(ImmediateAllocator(queue))
    src = array.to_device(queue, data, allocator=pool)
    dst = array.empty_like(src)
    scan = InclusiveScanKernel(context, data.dtype, "a+b", neutral="0")
    work = {
        "Sum": lambda: array.sum(src).get(),
        "Scan": lambda: scan(src, dst, allocator=pool),
    }
    if data.dtype == np.uint32:
        sort = RadixSort(context, "uint *keys", key_expr="keys[i]", sort_arg_names=["keys"])
        work["Sort"] = lambda: sort(dst, key_bits=32, allocator=pool)
    return work, lambda: cl.enqueue_copy(queue, dst.data, src.data), queue.finish


def cupy_work(data):
    import cupy

    src = cupy.asarray(data)
    dst = cupy.empty_like(src)
    work = {
        "Sum": lambda: src.sum().get(),
        "SumLeftOnDevice": src.sum,
        "Scan": lambda: cupy.cumsum(src, dtype=data.dtype, out=dst),
    }
    if data.dtype == np.uint32:
        work["Sort"] = dst.sort
    return work, lambda: cupy.copyto(dst, src), cupy.cuda.Device().synchronize


def measure(call, refill, finish):
    times = []
    while len(times) < 3 or len(times) < 32 and sum(times[1:]) < 1e9:
        refill()
        finish()
        start = time.perf_counter_ns()
        call()
        finish()
        times.append(time.perf_counter_ns() - start)
    return times[1:]  # the first call builds the kernels


def main(peer, n):
    random = np.random.default_rng(1)
    for data in random.random(n, np.float32), random.integers(1 << 32, size=n, dtype=np.uint32):
        work, refill, finish = {"pyopencl": pyopencl_work, "cupy": cupy_work}[peer](data)
        for name, call in work.items():
            times = measure(call, refill, finish)
            print(f"Benchmark{name}/{data.dtype} {len(times)} {min(times)} ns/op")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))

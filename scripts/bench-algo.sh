#!/usr/bin/env bash
# Times the sum, scan and sort of clx/algo beside other libraries. They take
# turns, and each figure is the least time of any call, in milliseconds.
#
# usage: scripts/bench-algo.sh pocl|gpu [ROUNDS [TEST-BINARY]]
#
#   pocl  2^22 elements on Debian's PoCL, beside PyOpenCL and Boost.Compute
#   gpu   2^26 elements on an NVIDIA GPU, beside CuPy, which python3 must have
#
# On a machine without Go, name the binary that "go test -c ./clx/algo" made.
set -euo pipefail
source "$(dirname "$0")/lib.sh"

rounds=${2:-5} binary=${3:-} peers=$root/benchmarks/peers
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

case ${1:-} in
pocl)
	need "${pocl_packages[@]}" python3-pyopencl python3-mako g++ libboost-dev ocl-icd-opencl-dev
	c++ -O2 -w "$peers/algo.cpp" -lOpenCL -o "$work/boost"
	export OCL_ICD_VENDORS=pocl.icd CLX_DEVICE=cpu
	n=$((1 << 22)) arms=(algo pyopencl boost)
	;;
gpu)
	export CLX_DEVICE=gpu
	n=$((1 << 26)) arms=(algo cupy)
	;;
*) die "usage: $0 pocl|gpu [ROUNDS [TEST-BINARY]]" ;;
esac
if [[ -z $binary ]]; then
	binary=$work/algo.test
	go -C "$root" test -c -o "$binary" ./clx/algo
fi

algo() { "$binary" -test.run '^$' -test.bench '^Benchmark(Sum|Scan|Sort)$' -test.benchtime 31x -n "$n"; }
pyopencl() { /usr/bin/python3 "$peers/algo.py" pyopencl "$n"; }
boost() { "$work/boost" "$n"; }
cupy() { python3 "$peers/algo.py" cupy "$n"; }

for ((round = 0; round < rounds; round++)); do
	for arm in "${arms[@]}"; do
		"$arm" | awk -v arm="$arm" '$4 == "ns/op" { gsub(/^Benchmark|-[0-9]+$/, "", $1); print $1, arm, $3 }'
	done
done | LC_ALL=C sort -k1,2 -k3n | awk '!seen[$1, $2]++ { printf "%-24s %-9s %9.3f\n", $1, $2, $3 / 1e6 }'

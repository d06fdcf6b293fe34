#!/usr/bin/env bash
# Runs benchmarks in rounds, so that the arms take turns and share the machine's
# moods, and compares the arms through benchstat.
#
# usage: scripts/bench.sh [PATTERN]    (as for "go test -bench"; default: call overhead)
#
#   CLX_BENCH_ROUNDS   how many rounds (default: 15)
#   CLX_BENCH_TIME     how long each arm runs in a round (default: 50ms)
#   CLX_BENCH_LIBRARY  "empty" or "driver" (default: both)
#
# The output of "go test" is kept in build/bench.txt, which scripts/chart draws.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
cd "$root/benchmarks"

pattern=${1:-Call|Query|Launch|SmallTransfer|WakeUp}
out=$root/build
go test -c -o "$out/bench.test"
go test -c -o "$out/bench-noasm.test" -tags noasm
: >"$out/bench.txt"
: >"$out/bench-noasm.txt"

flags=(-test.run='^$' -test.benchtime="${CLX_BENCH_TIME:-50ms}")
for ((round = 1; round <= ${CLX_BENCH_ROUNDS:-15}; round++)); do
	say "round $round"
	"$out/bench.test" "${flags[@]}" -test.bench="$pattern" >>"$out/bench.txt" || die "see $out/bench.txt"
	(($#)) || CLX_BENCH_LIBRARY=empty "$out/bench-noasm.test" "${flags[@]}" -test.bench='Call$' >>"$out/bench-noasm.txt"
done

# compare FILE FILTER BASE ARM... prints a column for each arm, with its time against the base's.
compare() {
	say "against $3"
	go run golang.org/x/perf/cmd/benchstat@v0.0.0-20260908200009-22c9c6c9d4da \
		-filter ".unit:(ns/op OR allocs/op) $2" -col "/arm@(${*:3})" "$1"
}
compare "$out/bench.txt" '.name:/^(Call|Query|Launch|SmallTransfer|CallbackDispatch|WakeUp)$/' cgo C cgo-usual RegisterFunc SyscallN loader clx
compare "$out/bench.txt" '/lib:driver .name:/^Launch/ OR .unit:ns/op .name:/^(Pinned)?Transfer$/' C clx
compare "$out/bench.txt" '' one-goroutine eight-goroutines
compare "$out/bench.txt" '' create pool use-alone
if ((!$#)); then
	say "on the portable call path"
	compare "$out/bench-noasm.txt" '' RegisterFunc SyscallN loader clx
fi

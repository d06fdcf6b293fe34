#!/usr/bin/env bash
# Runs a mixed workload from 64 goroutines on the default device, in two processes
# at once: one releases every object by hand, and the other leaves all of them to
# the collector. It fails on a wrong result, and unless memory, threads and live
# objects level off.
#
# usage: scripts/soak.sh [DURATION]    (such as 90s; default: 10m)
#
# To choose a driver: scripts/with-driver.sh NAME scripts/soak.sh
set -euo pipefail
source "$(dirname "$0")/lib.sh"
cd "$root"

(($# <= 1)) || die "usage: $0 [DURATION]"
CGO_ENABLED=0 go build -o build/soak ./scripts/soak
trap 'kill $(jobs -p) 2>/dev/null; exit 130' INT TERM

build/soak -time "${1:-10m}" &
releasing=$!
build/soak -time "${1:-10m}" -forget &
forgetting=$!
status=0
wait "$releasing" || status=1
wait "$forgetting" || status=1
exit "$status"

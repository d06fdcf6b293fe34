#!/usr/bin/env bash
# Installs what the tests need and runs them on PoCL: without cgo, on the portable
# call path, with checked pointers, and under the race detector.
#
# usage: scripts/test.sh [GO TEST ARGUMENTS]    (default: ./...)
set -euo pipefail
source "$(dirname "$0")/lib.sh"
cd "$root"

need "${test_packages[@]}" "${pocl_packages[@]}"
export OCL_ICD_VENDORS=pocl.icd
[[ ${CI:-} != true ]] || export CLX_REQUIRE_DEVICE=1
(($#)) || set -- ./...

say "without cgo"
CGO_ENABLED=0 go test -count=1 "$@"
say "on the portable call path"
CGO_ENABLED=0 go test -count=1 -tags noasm "$@"
say "with checked pointers, without cgo"
CGO_ENABLED=0 go test -count=1 -short -gcflags="$(go list -m)/...=-d=checkptr" ./abi ./loader ./callbacks ./clx
say "under the race detector"
CGO_ENABLED=1 go test -count=1 -race "$@"

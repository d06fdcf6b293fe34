#!/usr/bin/env bash
# Runs examples/blur without cgo, after installing the PoCL CPU driver if the
# machine has no OpenCL device.
#
# usage: scripts/demo.sh [ARGUMENTS OF examples/blur]
set -euo pipefail
source "$(dirname "$0")/lib.sh"

CGO_ENABLED=0 go build -C "$root" -o build/ ./examples/raw ./examples/blur
if ! "$root/build/raw" &>/dev/null; then
	say "found no working OpenCL device; the PoCL driver makes the CPU one"
	need "${pocl_packages[@]}"
fi
exec "$root/build/blur" "$@"

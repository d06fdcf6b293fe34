#!/usr/bin/env bash
# Compares the exported API of the public packages with the listings in api/. It
# fails on an incompatible change, and on a listing that is out of date.
#
# usage: scripts/api.sh [-update]
#
#   -update  print the changes and rewrite the listings, whatever has changed
set -euo pipefail
source "$(dirname "$0")/lib.sh"

go run -C "$root/scripts/api" . -root "$root" "$@"

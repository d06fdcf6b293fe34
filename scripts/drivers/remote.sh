#!/usr/bin/env bash
# Runs a command as the client of two PoCL-Remote servers. pocld has no
# authentication and listens on every interface, so all three run in a network
# namespace that has only loopback.
#
# usage: remote.sh POCLD COMMAND [ARGUMENT...]
set -euo pipefail
source "$(dirname "$0")/../lib.sh"

serve_and_run() {
	local pocld=$1 server port tries
	shift
	ip link set lo up
	trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
	for server in 0 1; do
		port=$((11000 + 10 * server)) # each takes three ports
		POCL_DEVICES=cpu chrt --idle 0 "$pocld" -a 127.0.0.1 -p "$port" </dev/null &>"$root/build/pocld$server.log" &
		for ((tries = 100; ; tries--)); do
			[[ -z $(ss -Hltn "sport = $port") ]] || break
			((tries)) || die "pocld did not start; see build/pocld$server.log"
			sleep 0.1
		done
		export "POCL_REMOTE${server}_PARAMETERS=127.0.0.1:$port/0"
	done
	POCL_DEVICES="remote remote" "$@"
}

mkdir -p "$root/build"
namespace=(--net)
((EUID == 0)) || namespace+=(--map-root-user)
# PoCL-Remote 6.0's client can abort when a server replies very quickly, also under
# a plain C program. On one CPU, with the client under the batch policy and the
# servers under the idle one, the thread that sent a request finishes with it first.
cpu=$(awk -F'[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
exec chrt --batch 0 taskset -c "$cpu" unshare "${namespace[@]}" bash -euo pipefail -c \
	"$(declare -p root && declare -f say die serve_and_run); serve_and_run \"\$@\"" "$0" "$@"

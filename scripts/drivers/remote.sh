#!/usr/bin/env bash
# Runs a command as the client of two PoCL-Remote servers of its own, which end with
# it. pocld has no authentication and listens on every interface, so all three run in
# a network namespace that has only loopback.
#
# usage: CLX_TEST_POCL=PREFIX remote.sh COMMAND [ARGUMENT...]
set -euo pipefail
source "$(dirname "$0")/../lib.sh"

serve_and_run() {
	local server port tries
	ip link set lo up
	for server in 0 1; do
		port=$((11000 + 10 * server)) # each takes three ports
		OCL_ICD_VENDORS=$CLX_TEST_POCL/etc/OpenCL/vendors/pocl.icd POCL_DEVICES=cpu \
			setpriv --pdeathsig KILL chrt "${servers[@]}" "$CLX_TEST_POCL/bin/pocld" -a 127.0.0.1 -p "$port" \
			</dev/null &>>"$root/build/pocld.log" &
		for ((tries = 500; ; tries--)); do
			[[ -z $(ss -Hltn "sport = $port") ]] || break
			((tries)) || die "pocld did not start; see build/pocld.log"
			sleep 0.02
		done
		export "POCL_REMOTE${server}_PARAMETERS=127.0.0.1:$port/0"
	done
	exec "$@"
}

mkdir -p "$root/build"
namespace=(--net)
((EUID == 0)) || namespace+=(--map-root-user)
# PoCL-Remote 6.0 has races, also under a plain C program: the client aborts if a reply
# comes before the thread that sent the request is done with it, and a server if its
# threads interleave badly. On one CPU, under a real-time policy and with the client
# first, a thread runs until it blocks. Other policies, which need no privilege, only
# make the races rarer.
client=(--rr 2) servers=(--rr 1)
chrt "${client[@]}" true 2>/dev/null || client=(--batch 0) servers=(--idle 0)
cpu=$(awk -F'[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
exec chrt "${client[@]}" taskset -c "$cpu" unshare "${namespace[@]}" bash -euo pipefail -c \
	"$(declare -p root servers && declare -f say die serve_and_run); serve_and_run \"\$@\"" "$0" "$@"

#!/usr/bin/env bash
# Runs the tests on each named driver, or on all, and prints a line for each.
# It fails if a test fails, a driver does not start or an entry runs out of time.
# scripts/with-driver.sh describes the drivers and installs them.
#
# usage: scripts/matrix.sh [NAME...]
#
#   CLX_TEST_PACKAGES  the packages to test (default: ./...)
#   CLX_TEST_RUN       the tests to run, as for "go test -run" (default: all)
#
# Each entry's output is kept in build/matrix/NAME.log.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
cd "$root"

all=(pocl3 pocl7 intel rusticl clover oclgrind wine arm64 remote)
(($#)) || set -- "${all[@]}"
for name; do
	[[ " ${all[*]} " == *" $name "* ]] || die "no entry is named $name; choose from: ${all[*]}"
done
read -ra packages <<<"${CLX_TEST_PACKAGES:-./...}"

need "${test_packages[@]}"
mkdir -p build/matrix
export CI=true CLX_REQUIRE_DEVICE=1 CGO_ENABLED=0 # in CI mode a missing device fails a test

# within SECONDS NAME COMMAND... runs a command under a driver, into its log.
within() {
	# timeout ends the command's whole process group, which an interrupt from
	# the terminal does not reach; the trap below passes that on.
	timeout --kill-after=10 "$1" scripts/with-driver.sh "${@:2}" </dev/null &>>"$log" &
	wait $!
}
trap 'kill $(jobs -p) 2>/dev/null; exit 130' INT TERM

# run NAME tests one entry, and sets verdict.
run() {
	local name=$1 limit=900 flags=() status=0
	case $name in
	oclgrind | wine) flags=(-short) ;;
	arm64) flags=(-short) limit=1800 ;;
	remote) flags=(-short -p=1) limit=1800 ;; # all clients and servers share one CPU
	esac

	if ! within 900 "$name" true; then
		verdict="could not be set up"
		return
	fi
	if ! within 180 "$name" go run ./examples/raw; then
		verdict="did not start"
		return
	fi
	if [[ $name == remote ]] && ! uses_both_servers; then
		verdict="did not use both servers"
		return
	fi
	# A package's own limit comes first, so that a hang prints its goroutines.
	within "$limit" "$name" go test -count=1 -v -timeout="$((limit * 2 / 3))s" \
		-run="${CLX_TEST_RUN:-}" "${flags[@]}" "${packages[@]}" || status=$?
	case $status in
	0) verdict=ok ;;
	124 | 137) verdict="took over $limit s" ;;
	*) verdict=failed ;;
	esac
	# Oclgrind's findings leave the exit status alone. One example fails a build on purpose.
	if [[ $name == oclgrind && $verdict == ok ]] &&
		grep -qE "$oclgrind_report" <(sed '/^=== RUN *ExampleBuildError$/,/^--- /d' "$log"); then
		verdict="Oclgrind reported errors"
	fi
}
oclgrind_report='Oclgrind - OpenCL runtime error|^[ |]*'$'\t''Kernel: '

# The client has no device but those of the two servers.
uses_both_servers() {
	within 180 remote go run ./examples/multidevice &&
		grep -q '^device 0 did [1-9]' "$log" && grep -q '^device 1 did [1-9]' "$log"
}

count() { grep -c "^ *--- $1: " "$log" || true; }

row='%-9s %7s %7s %7s %8s  %s\n'
printf "$row" entry passed failed skipped seconds result
failures=0
for name; do
	log=build/matrix/$name.log
	: >"$log"
	SECONDS=0
	run "$name"
	if [[ $verdict != ok ]]; then
		failures=$((failures + 1))
		verdict+="; see $log"
	fi
	printf "$row" "$name" "$(count PASS)" "$(count FAIL)" "$(count SKIP)" "$SECONDS" "$verdict"
	if [[ $verdict != ok ]]; then
		{ grep -E -m20 "^ *--- FAIL|^FAIL.|^panic: |$oclgrind_report" "$log" || tail -n5 "$log"; } | sed 's/^/    /'
	fi
done
((failures == 0))

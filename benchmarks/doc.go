// Package benchmarks compares this module with C, cgo and purego. Run
//
//	go test -bench . ./benchmarks
//
// or scripts/bench.sh, which interleaves the runs and prints ratios. The benchmarks of call overhead run twice:
// on a library of empty C functions (lib=empty), which leaves only each binding's own cost, and on the real
// driver (lib=driver). Building the empty library takes a C compiler, and the C and cgo arms take cgo; the rest
// runs without either. CLX_DEVICE chooses the device.
//
// Every arm calls the same entry points of the same library through pointers, as a dynamically linked C program
// does.
package benchmarks

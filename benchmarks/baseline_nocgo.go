//go:build !cgo

package benchmarks

func baselines(raw) []arm { return nil }

//go:build !((linux || darwin || windows) && (amd64 || arm64))

package benchmarks

func puregoArms(raw) []arm { return nil }

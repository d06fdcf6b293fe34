//go:build !((linux && !android && (amd64 || arm64 || loong64 || riscv64)) || (darwin && !ios) || (windows && (amd64 || arm64)))

package callbacks

func newCFunc(any) uintptr { return 0 }

func startThread(fn, arg uintptr) bool { return false }

//go:build !(linux && !android && (amd64 || arm64) && !noasm && !cgo)

package ccall

// KeepThreadsAttached does nothing in this build. With cgo the runtime keeps a C
// thread attached between callbacks by itself; without, it attaches it for each.
func KeepThreadsAttached() {}

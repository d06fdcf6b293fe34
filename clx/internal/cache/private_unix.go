//go:build unix

package cache

import (
	"io/fs"
	"os"
	"syscall"
)

// openFlags keeps a named pipe in an entry's place from blocking the build.
const openFlags = syscall.O_NONBLOCK

// private reports whether only this user can have written the file. An entry is native code.
func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

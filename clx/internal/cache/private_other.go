//go:build !unix

package cache

import "io/fs"

const openFlags = 0

// private leaves the matter to the folder's access list, which files inherit. That of the user's cache folder
// keeps other users out.
func private(fs.FileInfo) bool { return true }

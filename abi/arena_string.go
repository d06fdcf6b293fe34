package abi

import "unsafe"

// CString copies s into the arena and ends it with a zero byte. If s holds a zero
// byte itself, C sees only what comes before it.
func (a *Arena) CString(s string) *byte {
	c := Make[byte](a, len(s)+1)
	copy(c, s)
	return &c[0]
}

// CStrings copies each string as [Arena.CString] does, and returns an array of
// pointers to the copies, or nil if there are none.
func (a *Arena) CStrings(list []string) **byte {
	pointers := Make[*byte](a, len(list))
	for i, s := range list {
		pointers[i] = a.CString(s)
	}
	return unsafe.SliceData(pointers)
}

// GoString returns a copy of the zero-terminated string at p, or "" if p is nil.
func GoString(p *byte) string {
	if p == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}

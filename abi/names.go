package abi

import (
	"fmt"
	"math/bits"
	"strings"
)

type enum interface {
	~int | ~int32 | ~uint32 | ~uint64
}

// A named is a constant with its C name. Where a list has two names for a value,
// the first is printed.
type named[T enum] struct {
	value T
	name  string
}

func nameOf[T enum](v T, names []named[T]) (string, bool) {
	for _, n := range names {
		if n.value == v {
			return n.name, true
		}
	}
	return "", false
}

func enumString[T enum](v T, names []named[T]) string {
	if name, ok := nameOf(v, names); ok {
		return name
	}
	if v < 0 {
		return fmt.Sprintf("%#x", int64(v))
	}
	return fmt.Sprintf("%#x", uint64(v))
}

func bitsString[T ~uint64](v T, names []named[T]) string {
	if name, ok := nameOf(v, names); ok {
		return name
	}
	if v == 0 {
		return "0"
	}
	var parts []string
	for _, n := range names {
		if v&n.value != 0 && bits.OnesCount64(uint64(n.value)) == 1 {
			parts = append(parts, n.name)
			v &^= n.value
		}
	}
	if v != 0 {
		parts = append(parts, fmt.Sprintf("%#x", uint64(v)))
	}
	return strings.Join(parts, "|")
}

package abi

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// An Arena is a stack allocator for what a C call reads and writes: out-parameters,
// argument structs, strings and lists. Its memory lies outside the Go heap and
// never moves, and allocating from it costs no garbage.
//
// An arena belongs to one goroutine from [AcquireArena] to [Arena.Release]; a
// callback acquires its own. The collector does not look inside an arena, so a Go
// pointer stored there keeps nothing alive. Nor does a pointer into an arena keep
// the arena alive: the deferred Release does.
//
// Like make, allocating panics if the size is negative or the system has no memory.
type Arena struct {
	chunk  []byte // (*chunks)[at.chunk], or nil before the first allocation
	at     Mark
	chunks *arenaChunks
	held   bool
}

// A Mark is a position in an [Arena], to which it can be reset.
type Mark struct {
	chunk int
	used  uintptr
}

// arenaChunks is an arena's memory. It is a separate object so that it can be
// unmapped once the arena is unreachable.
type arenaChunks [][]byte

const (
	arenaChunkSize  = 64 << 10
	arenaChunksKept = 4   // ordinary chunks that survive a reset unused
	arenaMaxAlign   = 128 // that of the largest vectors
)

var arenaPool = sync.Pool{New: func() any { return new(Arena) }}

// AcquireArena returns an empty arena. Call [Arena.Release] when done with it.
func AcquireArena() *Arena {
	a := arenaPool.Get().(*Arena)
	a.held = true
	return a
}

// Release frees everything allocated from a and gives a up for reuse. Neither a
// nor its memory may be used afterwards.
func (a *Arena) Release() {
	if !a.held {
		return
	}
	a.held = false
	a.Reset(Mark{})
	arenaPool.Put(a)
}

// Mark returns the arena's present position.
func (a *Arena) Mark() Mark {
	return a.at
}

// Reset frees everything allocated since m was taken from a. Marks nest: those
// taken after m are no longer valid.
func (a *Arena) Reset(m Mark) {
	if m.chunk < a.at.chunk {
		a.retreat(m)
	} else if m.chunk == a.at.chunk {
		a.at.used = min(a.at.used, m.used)
	}
}

// retreat moves back to an earlier chunk, and unmaps those after it that are
// oversized or too many.
func (a *Arena) retreat(m Mark) {
	all := *a.chunks
	kept := all[:m.chunk+1]
	for _, c := range all[m.chunk+1:] {
		if len(c) == arenaChunkSize && len(kept) <= m.chunk+arenaChunksKept {
			kept = append(kept, c)
		} else {
			arenaUnmap(c)
		}
	}
	clear(all[len(kept):])
	*a.chunks, a.chunk, a.at = kept, kept[m.chunk], m
}

// alloc returns size bytes, not yet zeroed, at a multiple of align.
func (a *Arena) alloc(size, align uintptr) unsafe.Pointer {
	start := (a.at.used + align - 1) &^ (align - 1)
	if start+size >= uintptr(len(a.chunk)) {
		return a.grow(size, align)
	}
	a.at.used = start + size
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(a.chunk)), start)
}

// grow is alloc for when the present chunk has no room.
func (a *Arena) grow(size, align uintptr) unsafe.Pointer {
	if a.chunks == nil {
		a.chunk = arenaMap(arenaChunkSize)
		a.chunks = &arenaChunks{a.chunk}
		runtime.AddCleanup(a, (*arenaChunks).unmap, a.chunks)
		return a.alloc(size, align)
	}
	next := a.at.chunk + 1
	if next == len(*a.chunks) || size >= arenaChunkSize {
		// The spare byte keeps even an empty allocation inside its chunk.
		*a.chunks = slices.Insert(*a.chunks, next, arenaMap(max(arenaChunkSize, int(size)+1)))
	}
	a.chunk, a.at = (*a.chunks)[next], Mark{chunk: next}
	return a.alloc(size, align)
}

func (c *arenaChunks) unmap() {
	for _, chunk := range *c {
		arenaUnmap(chunk)
	}
}

// arenaAlign returns the alignment for a type of the given size: the largest
// power of two that divides it. That is never less than Go or C asks for, and it
// aligns an OpenCL vector to its size, which Go's own alignment does not.
func arenaAlign(size uintptr) uintptr {
	size |= arenaMaxAlign
	return size & -size
}

// New returns a zeroed T in the arena, aligned as OpenCL requires.
func New[T any](a *Arena) *T {
	var zero T
	size := unsafe.Sizeof(zero)
	p := a.alloc(size, arenaAlign(size))
	// Clearing as bytes hides the stale contents from the write barrier.
	clear(unsafe.Slice((*byte)(p), size))
	return (*T)(p)
}

// Make returns n zeroed elements in the arena, aligned as OpenCL requires, or nil
// if n is 0.
func Make[T any](a *Arena, n int) []T {
	if n == 0 {
		return nil
	}
	var zero T
	each := unsafe.Sizeof(zero)
	if n < 0 || uintptr(n) > (math.MaxInt-1)/max(each, 1) {
		panic("abi: arena allocation has a negative or overflowing length")
	}
	size := each * uintptr(n)
	p := a.alloc(size, arenaAlign(each))
	clear(unsafe.Slice((*byte)(p), size))
	return unsafe.Slice((*T)(p), n)
}

// Copy copies s into the arena and returns a pointer to the copy. For an empty s it
// returns nil, which is how OpenCL wants an empty list.
func Copy[T any](a *Arena, s []T) *T {
	c := Make[T](a, len(s))
	copy(c, s)
	return unsafe.SliceData(c)
}

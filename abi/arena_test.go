package abi

import (
	"bytes"
	"flag"
	"math"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

// checkSeeded is rapid.Check with a fixed seed, unless -rapid.seed gives one.
func checkSeeded(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// arenaBytes allocates n of T and returns their bytes, having checked the alignment.
func arenaBytes[T any](align uintptr) func(*rapid.T, *Arena, int) []byte {
	return func(t *rapid.T, a *Arena, n int) []byte {
		var p *T
		if n == 1 {
			p = New[T](a)
		} else {
			p = &Make[T](a, n)[0]
		}
		if uintptr(unsafe.Pointer(p))%align != 0 {
			t.Fatalf("%T at %p is not aligned to %d", p, p, align)
		}
		return unsafe.Slice((*byte)(unsafe.Pointer(p)), n*int(unsafe.Sizeof(*p)))
	}
}

func TestArenaKeepsLiveAllocationsApart(t *testing.T) {
	kinds := []func(*rapid.T, *Arena, int) []byte{
		arenaBytes[byte](1), arenaBytes[[3]byte](1), arenaBytes[uint16](2), arenaBytes[uint64](8),
		arenaBytes[struct{}](1), arenaBytes[Float3](16), arenaBytes[Int8](32), arenaBytes[Double16](128),
	}
	lengths := rapid.OneOf(rapid.IntRange(1, 8), rapid.IntRange(1, 2000), rapid.IntRange(arenaChunkSize-2, arenaChunkSize+1))
	checkSeeded(t, func(t *rapid.T) {
		a := AcquireArena()
		defer a.Release()
		type scope struct {
			mark Mark
			live int
		}
		var scopes []scope
		var live [][]byte // number i is filled with fill(i)
		fill := func(i int) []byte { return []byte{byte(i%255 + 1)} }
		t.Repeat(map[string]func(*rapid.T){
			"allocate": func(t *rapid.T) {
				kind, n := rapid.IntRange(0, len(kinds)-1).Draw(t, "kind"), lengths.Draw(t, "n")
				if kind > 2 {
					n = n%2000 + 1
				}
				b := kinds[kind](t, a, n)
				if bytes.Count(b, []byte{0}) != len(b) {
					t.Fatal("new memory is not zeroed")
				}
				copy(b, bytes.Repeat(fill(len(live)), len(b)))
				live = append(live, b)
			},
			"mark": func(*rapid.T) { scopes = append(scopes, scope{a.Mark(), len(live)}) },
			"reset": func(t *rapid.T) {
				if len(scopes) == 0 {
					t.Skip()
				}
				i := rapid.IntRange(0, len(scopes)-1).Draw(t, "scope")
				a.Reset(scopes[i].mark)
				if a.Mark() != scopes[i].mark {
					t.Fatalf("at %v after a reset to %v", a.Mark(), scopes[i].mark)
				}
				live, scopes = live[:scopes[i].live], scopes[:i+1]
			},
			"": func(t *rapid.T) {
				for i, b := range live {
					if bytes.Count(b, fill(i)) != len(b) {
						t.Fatalf("allocation %d was overwritten", i)
					}
				}
			},
		})
	})
}

func TestArenaCopies(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		a := AcquireArena()
		defer a.Release()
		texts := rapid.SliceOf(rapid.String()).Draw(t, "texts")
		numbers := rapid.SliceOf(rapid.Int32()).Draw(t, "numbers")
		cTexts, cNumbers := a.CStrings(texts), Copy(a, numbers)
		if (cTexts == nil) != (len(texts) == 0) || (cNumbers == nil) != (len(numbers) == 0) {
			t.Fatal("a list must be nil exactly when it is empty")
		}
		if got := unsafe.Slice(cNumbers, len(numbers)); !slices.Equal(got, numbers) {
			t.Fatalf("copied %v", got)
		}
		for i, p := range unsafe.Slice(cTexts, len(texts)) {
			if want, _, _ := strings.Cut(texts[i], "\x00"); p == nil || GoString(p) != want {
				t.Fatalf("string %d is %q, want %q", i, GoString(p), want)
			}
		}
	})
	if got := GoString(nil); got != "" {
		t.Errorf("GoString(nil) = %q", got)
	}
}

func TestArenaResetGivesMemoryBack(t *testing.T) {
	a := AcquireArena()
	defer a.Release()
	Make[byte](a, 10*arenaChunkSize)
	for range 100 {
		Make[byte](a, arenaChunkSize/2)
	}
	a.Reset(Mark{})
	if held, most := len(slices.Concat(*a.chunks...)), (1+arenaChunksKept)*arenaChunkSize; held > most {
		t.Errorf("holds %d bytes, want at most %d", held, most)
	}
}

func TestArenaIgnoresStaleMarkAndSecondRelease(t *testing.T) {
	a := AcquireArena()
	Make[byte](a, 2*arenaChunkSize)
	stale := a.Mark()
	a.Reset(Mark{})
	if a.Reset(stale); a.Mark() != (Mark{}) {
		t.Errorf("a stale mark moved the arena to %v", a.Mark())
	}
	a.Release()
	a.Release()
	if first, second := AcquireArena(), AcquireArena(); first == second {
		t.Error("one arena has two owners")
	}
}

func TestArenaRefusesBadLengths(t *testing.T) {
	a := AcquireArena()
	defer a.Release()
	for _, n := range []int{-1, math.MinInt, math.MaxInt, math.MaxInt/8 + 1} {
		func() {
			defer func() {
				if got, _ := recover().(string); !strings.Contains(got, "length") {
					t.Errorf("Make of %d: recovered %q", n, got)
				}
			}()
			Make[uint64](a, n)
		}()
	}
}

func useArena() {
	a := AcquireArena()
	*New[uint64](a) = 1
	a.Release()
}

func TestArenaAllocatesNoGarbage(t *testing.T) {
	// AllocsPerRun rounds down, which absorbs the arenas that -race has the pool drop.
	a := AcquireArena()
	defer a.Release()
	if n := testing.AllocsPerRun(1000, func() {
		m := a.Mark()
		a.CStrings([]string{"one", "two"})
		Copy(a, []int32{1, 2, 3})
		Make[byte](a, arenaChunkSize-1)
		a.Reset(m)
		AcquireArena().Release()
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkArena(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		useArena()
	}
}

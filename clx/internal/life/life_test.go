package life

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestDestroyedOnceAfterLastUse(t *testing.T) {
	for range 500 {
		var w Word
		var destroyed, late atomic.Int32
		var wg sync.WaitGroup
		for g := range 4 {
			wg.Go(func() {
				for i := range 20 {
					if !w.Use() {
						return
					}
					late.Add(destroyed.Load())
					if g < 2 && i == 10 {
						w.Release()
					}
					if w.Done() {
						destroyed.Add(1)
					}
				}
			})
		}
		wg.Wait()
		if destroyed.Load() != 1 || late.Load() != 0 {
			t.Fatalf("destroyed %d times, used %d times after that", destroyed.Load(), late.Load())
		}
	}
}

func TestBorrowEndsWithDestruction(t *testing.T) {
	var w Word
	w.Use()
	if !w.Release() || w.Release() {
		t.Fatal("exactly the first Release must win")
	}
	if w.Use() || !w.Borrow() {
		t.Fatal("a released object in use can be borrowed, and only borrowed")
	}
	if w.Done() || !w.Done() || w.Borrow() {
		t.Fatal("the last use must destroy the object for good")
	}
}

func TestStaleGeneration(t *testing.T) {
	var w Word
	w.Use()
	w.Release()
	w.Done()
	w.Renew()
	if w.UseIn(0) || !w.UseIn(1) || w.Generation() != 1 || w.Released() {
		t.Fatal("only the new generation may be used")
	}
}

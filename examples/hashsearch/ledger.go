package main

import (
	"math"
	"sync"
)

// A ledger hands out ranges of nonces, so that each device does as much as its speed allows.
type ledger struct {
	mu    sync.Mutex
	next  uint64
	open  map[uint64]bool // the starts of the ranges being searched
	tried uint64
	best  uint64 // the lowest hit, or none
}

const none = math.MaxUint64

func newLedger(from uint64) *ledger { return &ledger{next: from, open: map[uint64]bool{}, best: none} }

// take returns the start of n nonces, unless they could not better the best hit.
func (l *ledger) take(n uint64) (first uint64, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next >= l.best {
		return 0, false
	}
	first, l.next = l.next, l.next+n
	l.open[first] = true
	return first, true
}

func (l *ledger) finish(first, n, hit uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, first)
	l.tried, l.best = l.tried+n, min(l.best, hit)
}

// status returns how many nonces were tried, and a nonce below which all were, in vain. Once the search is over,
// that is the answer.
func (l *ledger) status() (tried, cleared uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	cleared = min(l.next, l.best)
	for first := range l.open {
		cleared = min(cleared, first)
	}
	return l.tried, cleared
}

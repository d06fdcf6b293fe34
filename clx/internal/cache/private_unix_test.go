//go:build unix

package cache

import (
	"os"
	"testing"
)

func TestEntriesArePrivate(t *testing.T) {
	s := newStore(t)
	put(t, s, sampleKey)
	for path, want := range map[string]os.FileMode{s.Dir: 0o700, s.path(sampleKey): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: got %v, %v; want %v", path, info, err, want)
		}
	}
	check(t, os.Chmod(s.path(sampleKey), 0o666))
	if s.Get(sampleKey) != nil {
		t.Error("an entry that anyone can write was used")
	}
	put(t, s, sampleKey)
	if os.Chown(s.path(sampleKey), os.Geteuid()+1, -1) == nil && s.Get(sampleKey) != nil { // only root can
		t.Error("another user's entry was used")
	}
}

package census

// Keep tells the tracker of the context owner, if there is one, of objects that are meant to last as long as the
// context. Stop calls release before it looks for leaks.
func Keep(owner uintptr, release func()) {
	mu.Lock()
	defer mu.Unlock()
	if t := trackers[owner]; t != nil {
		t.kept = append(t.kept, release)
	}
}

func (t *Tracker) releaseKept() {
	mu.Lock()
	kept := t.kept
	t.kept = nil
	mu.Unlock()
	for _, release := range kept {
		release()
	}
}

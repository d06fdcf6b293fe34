package clx

// WatcherIdle reports whether nothing is watched and the timer is stopped.
func WatcherIdle() bool {
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	return len(watcher.all) == 0 && watcher.due.IsZero() && !watcher.reaping
}

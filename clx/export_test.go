package clx

// WatcherIdle reports whether nothing is watched and the timer is stopped.
func WatcherIdle() bool {
	watcher.mu.Lock()
	defer watcher.mu.Unlock()
	return len(watcher.all) == 0 && watcher.due.IsZero() && !watcher.reaping
}

// ForceStaging makes all of c's blocking transfers go through the stage, on any device.
func ForceStaging(c *Context) { c.family.stage.forced = true }

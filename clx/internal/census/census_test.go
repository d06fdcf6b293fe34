package census

import (
	"strings"
	"testing"
)

func TestTrackerKeepsWhatNoCallReleased(t *testing.T) {
	if On() {
		t.Fatal("on from the start")
	}
	tracker := Track(1)
	Add(2, "foreign", 0)
	Add(1, "live", 0)
	Add(1, "collected", 0).End(true)
	for range 1000 {
		Add(1, "released", 0).End(false)
	}
	if !On() || len(tracker.records) > 100 {
		t.Errorf("on is %v, with %d records", On(), len(tracker.records))
	}
	leaks := tracker.Stop()
	if On() || len(leaks) != 2 || leaks[0].Kind != "live" || leaks[1].Kind != "collected" {
		t.Fatalf("on is %v, with leaks %v", On(), leaks)
	}
	if first, _, _ := strings.Cut(leaks[0].Stack(), "\n"); !strings.HasSuffix(first, t.Name()) {
		t.Errorf("the stack starts at %s", first)
	}
}

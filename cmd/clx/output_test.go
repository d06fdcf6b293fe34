package main

import (
	"os"
	"testing"
	"time"
)

func TestReplaceFile(t *testing.T) {
	inFolder(t, "out", "old", "folder/file", "")
	long := time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)
	check(t, os.Chtimes("out", long, long))
	check(t, replaceFile("out", []byte("old")))
	if stat, err := os.Stat("out"); err != nil || !stat.ModTime().Equal(long) {
		t.Errorf("a file that had the contents was written again (%v)", err)
	}

	check(t, os.Link("out", "before"))
	check(t, replaceFile("out", []byte("new")))
	if now, before := readFile(t, "out"), readFile(t, "before"); now != "new" || before != "old" {
		t.Errorf("the file has %q and its predecessor %q; want it replaced, not rewritten", now, before)
	}

	for _, name := range []string{"folder", "absent/out"} {
		if replaceFile(name, nil) == nil {
			t.Errorf("no error for %s", name)
		}
	}
	if left, _ := os.ReadDir("."); len(left) != 3 {
		t.Errorf("the folder holds %v", left)
	}
}

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const library = `package lib
const Half, Limit = 0.5, 10
type Mem interface{ seal() *state }
type state struct{ n int }
type Buffer[T any] struct{ s *state }
func (b *Buffer[T]) seal() *state { return b.s }
func (b *Buffer[T]) Read(dst []T) {}
type Options struct{ Size int }
func New[T any](n int) *Buffer[T] { return nil }
func Open(name string) {}
`

func TestChanges(t *testing.T) {
	root := t.TempDir()
	save := func(name, text string) {
		t.Helper()
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	save("go.mod", "module example.com/m\ngo 1.26\n")
	save("a/lib/lib.go", library)
	if err := run(new(strings.Builder), root, true); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, from, to string
		want           error
		says           string
	}{
		{"unexported field", "n int }", "n, m int }", nil, ""},
		{"removed func", "func Open(name string) {}", "", errIncompatible, "Open: removed"},
		{"changed signature", "name string", "name []byte", errIncompatible, "Open: changed"},
		{"changed generic func", "(n int)", "(n int64)", errIncompatible, "New: changed"},
		{"changed generic method", "dst []T", "off int, dst []T", errIncompatible, "Read: changed"},
		{"changed constant", "0.5", "0.25", errIncompatible, "Half: value changed"},
		{"no longer comparable", "Size int", "Size int; list []int", errIncompatible, "comparable"},
		{"unexported method of an interface", "func (b *Buffer[T]) seal()", "func (b *Buffer[T]) other()", errStale, ""},
		{"added field", "Size int", "Size, Count int", errStale, "Count: added"},
		{"renamed parameter", "name string", "path string", errStale, ""},
	} {
		save("a/lib/lib.go", strings.Replace(library, c.from, c.to, 1))
		var out strings.Builder
		if err := run(&out, root, false); !errors.Is(err, c.want) || !strings.Contains(out.String(), c.says) {
			t.Errorf("%s: got %v and %q, want %v and %q", c.name, err, &out, c.want, c.says)
		}
	}
}

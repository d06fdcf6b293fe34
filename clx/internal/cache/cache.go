// Package cache keeps built programs in a folder that several processes can share without locks: an entry appears
// whole, by a rename, and is checked whenever it is read.
package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// A Key stands for everything that decides a build's result.
type Key [sha256.Size]byte

// KeyOf returns the key for a list of strings.
func KeyOf(parts ...string) Key {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return Key(h.Sum(nil))
}

// A Store is a folder of entries. It leaves other files in the folder alone.
type Store struct {
	Dir      string
	MaxBytes int64 // of all entries together
}

// ours matches the name of an entry, and that of one that is being written.
var ours = regexp.MustCompile(`^[0-9a-f]{64}\.clxp(\.\d+)?$`)

// abandoned is the age at which a half-written entry is taken to have lost its writer.
const abandoned = time.Hour

func (s *Store) path(key Key) string { return filepath.Join(s.Dir, fmt.Sprintf("%x.clxp", key)) }

// Get returns the entry for key, or nil if there is none that is sound and the user's own.
func (s *Store) Get(key Key) *Entry {
	e := decode(key, s.read(s.path(key)))
	if e != nil {
		_ = os.Chtimes(s.path(key), time.Time{}, time.Now()) // without this it is only evicted sooner
	}
	return e
}

func (s *Store) read(path string) []byte {
	f, err := os.OpenFile(path, os.O_RDONLY|openFlags, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > s.MaxBytes || !private(info) {
		return nil
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(f, data); err != nil {
		return nil
	}
	return data
}

// Put stores the result of entry, which it calls only once the folder has proved writable, and makes room.
func (s *Store) Put(key Key, entry func() (*Entry, error)) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(s.Dir, filepath.Base(s.path(key))+".*")
	if err != nil {
		return err
	}
	// There is no Sync: what a power cut leaves fails the checksum.
	if err = errors.Join(s.write(f, key, entry), f.Close()); err == nil {
		err = os.Rename(f.Name(), s.path(key))
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return s.trim(filepath.Base(s.path(key)))
}

func (s *Store) write(w io.Writer, key Key, entry func() (*Entry, error)) error {
	e, err := entry()
	if err != nil {
		return err
	}
	data, err := encode(key, e)
	if err != nil {
		return err
	}
	if int64(len(data)) > s.MaxBytes {
		return fmt.Errorf("an entry of %d bytes is past the limit of %d", len(data), s.MaxBytes)
	}
	_, err = w.Write(data)
	return err
}

// trim removes the least recently used entries other than keep, until the rest fit. Another process may be
// doing the same, so a file that is gone or cannot be removed is passed over.
func (s *Store) trim(keep string) error {
	files, err := os.ReadDir(s.Dir)
	var entries []fs.FileInfo
	var total int64
	for _, file := range files {
		name := ours.FindStringSubmatch(file.Name())
		if name == nil {
			continue
		}
		switch info, err := file.Info(); {
		case err != nil:
		case name[1] == "":
			entries, total = append(entries, info), total+info.Size()
		case time.Since(info.ModTime()) > abandoned:
			_ = os.Remove(filepath.Join(s.Dir, file.Name()))
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, e := range entries {
		if total > s.MaxBytes && e.Name() != keep {
			_ = os.Remove(filepath.Join(s.Dir, e.Name()))
			total -= e.Size()
		}
	}
	return err
}

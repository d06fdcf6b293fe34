package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A File is source text and the name that messages give it.
type File struct {
	Name string
	Text string
	FS   fs.FS // if not nil, Name lies in it, and so may what the file includes
	in   place
}

// A place is where a File's name leads.
type place uint8

const (
	inFS      place = iota // or nowhere, without an FS
	onDisk                 // the name is a path of the operating system
	inHeaders              // the name is a key of Options.Headers
)

// Read reads a file of fsys, up to the limit on size.
func Read(fsys fs.FS, name string) (File, error) {
	f := File{Name: name, FS: fsys}
	return f, f.load()
}

func (f *File) load() (err error) {
	var r fs.File
	if f.in == onDisk {
		r, err = os.Open(f.Name)
	} else {
		r, err = f.FS.Open(f.Name)
	}
	if err != nil {
		return err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	f.Text = string(data)
	return err
}

func (f File) key() string { return fmt.Sprint(f.in, f.FS != nil, f.Name) }

// find returns the file that an include's operand names, or nil.
func (x *expander) find(from *parsed, operand string) (*parsed, error) {
	if value, ok := x.Defines[operand]; ok {
		operand = value
	}
	n := len(operand)
	if n < 3 || operand[:1]+operand[n-1:] != `""` && operand[:1]+operand[n-1:] != "<>" {
		return nil, nil
	}
	for _, f := range x.candidates(from, strings.ReplaceAll(operand[1:n-1], `\`, "/"), operand[0] == '"') {
		if p := x.loaded[f.key()]; p != nil {
			return p, nil
		}
		if f.in == inHeaders {
			return x.parse(f)
		}
		if err := f.load(); err == nil {
			return x.parse(f)
		} else if errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
	}
	return nil, nil
}

// candidates lists where an included name may lie, in the order of search.
func (x *expander) candidates(from *parsed, name string, quoted bool) []File {
	var list []File
	headers := func(dir string) {
		name := path.Join(dir, name)
		if text, ok := x.Headers[name]; ok {
			list = append(list, File{Name: name, Text: text, FS: from.FS, in: inHeaders})
		}
	}
	fsys := func(dir string) {
		if from.FS != nil {
			list = append(list, File{Name: path.Join(filepath.ToSlash(dir), name), FS: from.FS})
		}
	}
	disk := func(dir string) {
		list = append(list, File{Name: filepath.Join(dir, name), FS: from.FS, in: onDisk})
	}
	switch {
	case !quoted:
	case from.in == onDisk:
		disk(filepath.Dir(from.Name))
	case from.in == inHeaders:
		headers(path.Dir(from.Name))
	default:
		fsys(path.Dir(from.Name))
	}
	headers(".")
	for _, dir := range x.Dirs {
		fsys(dir)
		disk(dir)
	}
	fsys(".")
	return list
}

// Api compares the exported API of a module's public packages with the listings in its folder api. It is a module
// of its own so that the library does not depend on apidiff. Run it through scripts/api.sh.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/exp/apidiff"
)

func main() {
	log.SetFlags(0)
	root := flag.String("root", ".", "the module's `folder`")
	update := flag.Bool("update", false, "print the changes and rewrite the listings, whatever has changed")
	flag.Parse()
	if err := run(os.Stdout, *root, *update); err != nil {
		log.Fatal(err)
	}
}

var (
	errIncompatible = errors.New("these changes break programs that use the API listed in api/")
	errStale        = errors.New("api/ is out of date; run scripts/api.sh -update and commit the result")
)

func run(w io.Writer, root string, update bool) error {
	m, err := load(root)
	if err != nil {
		return err
	}
	current, err := m.list()
	if err != nil {
		return err
	}
	dir := filepath.Join(root, "api")
	committed, err := read(dir)
	if err != nil {
		return err
	}
	before, err := m.parse(committed)
	if err != nil {
		return fmt.Errorf("the committed listing: %w", err)
	}
	after, err := m.parse(current)
	if err != nil {
		return fmt.Errorf("the API cannot be listed, perhaps because it names an unexported type: %w", err)
	}
	report := apidiff.ModuleChanges(before, after)
	if err := report.Text(w); err != nil {
		return err
	}
	if update {
		return write(dir, committed, current)
	}
	for _, c := range report.Changes {
		if !c.Compatible {
			return errIncompatible
		}
	}
	if !maps.Equal(committed, current) {
		return errStale
	}
	return nil
}

// listings holds the listing of each package under its path within the module.
type listings map[string]string

func fileOf(dir, pkg string) string {
	return filepath.Join(dir, strings.ReplaceAll(pkg, "/", ".")+".txt")
}

func read(dir string) (listings, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	l := listings{}
	for _, f := range files {
		name, ok := strings.CutSuffix(f.Name(), ".txt")
		if !ok {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, f.Name()))
		if err != nil {
			return nil, err
		}
		l[strings.ReplaceAll(name, ".", "/")] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return l, nil
}

func write(dir string, committed, current listings) error {
	errs := []error{os.MkdirAll(dir, 0o777)}
	for pkg := range committed {
		errs = append(errs, os.Remove(fileOf(dir, pkg)))
	}
	for pkg, text := range current {
		errs = append(errs, os.WriteFile(fileOf(dir, pkg), []byte(text), 0o666))
	}
	return errors.Join(errs...)
}

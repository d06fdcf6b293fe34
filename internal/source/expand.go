package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Options are the inputs of a build besides its files.
type Options struct {
	Defines map[string]string
	Headers map[string]string // texts by the name that includes them; searched before Dirs
	Dirs    []string          // searched for includes: in the including file's FS if it has one, then on disk
}

// A Unit is what a driver compiles.
type Unit struct {
	Text  string
	Files []string // the names of the files in Text
	Lines Lines
	Open  bool // an include was left to the driver, so Text may not be all that is compiled
}

// Expand joins files into one unit, with their macros defined and their includes in place. It evaluates no
// conditions: an include that is not found stays as it is, for the compiler to skip, find or report.
func Expand(o Options, files ...File) (Unit, error) {
	x := expander{Options: o, loaded: map[string]*parsed{}, defined: map[string][]int{}}
	for _, name := range slices.Sorted(maps.Keys(o.Defines)) {
		text, err := define(name, o.Defines[name])
		if err != nil {
			return Unit{}, err
		}
		x.mark("<define "+name+">", 1)
		x.out.WriteString(text)
		x.unit.Open = x.unit.Open || hides(text)
	}
	for _, f := range files {
		p, err := x.parse(f)
		if err == nil {
			err = x.write(p)
		}
		if err != nil {
			return Unit{}, err
		}
	}
	x.unit.Text = x.out.String()
	return x.unit, nil
}

type parsed struct {
	File
	lines  []line
	guard  string // the macro that keeps the file from being read twice, if any
	once   bool   // the guard is ours, in place of #pragma once
	active int    // how many times the file is being written

	found map[string]*parsed // what its includes' operands lead to
}

type expander struct {
	Options
	unit   Unit
	out    strings.Builder
	loaded map[string]*parsed
	depth  int

	lines, counted int // the first counted bytes of out have so many lines

	// A guarded file is written again unless its guard was defined in the current conditional branch or in
	// one around it. Otherwise headers that include each other would grow exponentially.
	branch   []int            // the open branches, outermost first
	branches int              // how many there have been
	defined  map[string][]int // for each guard, the branch that last defined it
}

func (x *expander) parse(f File) (*parsed, error) {
	text, err := clean(f.Name, f.Text)
	if err != nil {
		return nil, err
	}
	p := &parsed{File: f, lines: scan(text), found: map[string]*parsed{}}
	if n := len(p.lines); n > 0 && p.lines[n-1].open {
		return nil, fmt.Errorf("%s:%d: unterminated comment", f.Name, p.lines[n-1].number)
	}
	x.unit.Files = append(x.unit.Files, f.Name)
	if p.once = slices.ContainsFunc(p.lines, isOnce); p.once {
		p.guard = fmt.Sprint("CLX_ONCE_", len(x.unit.Files))
	} else {
		p.guard = guardOf(p.lines)
	}
	x.loaded[f.key()] = p
	return p, nil
}

func isOnce(l line) bool { return l.directive == "pragma" && l.operand == "once" }

// guardOf returns X if the whole file is #ifndef X, #define X, anything, #endif.
func guardOf(lines []line) string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.blank })
	if len(lines) < 3 || lines[0].directive != "ifndef" || lines[1].directive != "define" ||
		!strings.HasPrefix(lines[1].operand+" ", lines[0].operand+" ") {
		return ""
	}
	depth := 0
	for i, l := range lines {
		switch l.directive {
		case "if", "ifdef", "ifndef":
			depth++
		case "else", "elif":
			if depth == 1 {
				return ""
			}
		case "endif":
			if depth--; depth == 0 && i != len(lines)-1 {
				return ""
			}
		}
	}
	return lines[0].operand
}

func (x *expander) mark(name string, number int) {
	fmt.Fprintf(&x.out, "#line %d %s\n", number, quote(name))
	x.startRun(name, number)
}

func (x *expander) startRun(name string, number int) {
	x.lines += strings.Count(x.out.String()[x.counted:], "\n")
	x.counted = x.out.Len()
	x.unit.Lines = append(x.unit.Lines, run{x.lines + 1, name, number})
}

func (x *expander) write(p *parsed) error {
	if p.guard != "" {
		if in, ok := x.defined[p.guard]; ok && len(in) <= len(x.branch) && slices.Equal(in, x.branch[:len(in)]) {
			return nil
		}
		x.defined[p.guard] = slices.Clone(x.branch)
	}
	p.active++
	defer func() { p.active-- }()
	if p.once {
		fmt.Fprintf(&x.out, "#ifndef %s\n#define %[1]s\n", p.guard)
		defer x.out.WriteString("#endif\n")
	}
	x.mark(p.Name, 1)
	depth := 0 // of this file's conditionals
	if p.guard != "" && !p.once {
		depth = -1 // the guard opens no branch
	}
	included := false
	for _, l := range p.lines {
		if x.out.Len()+len(l.raw) > MaxSize {
			return errTooLarge
		}
		written, moved := isOnce(l), isOnce(l)
		x.unit.Open = x.unit.Open || l.hidden
		switch l.directive {
		case "include":
			var err error
			if written, err = x.include(p, l); err != nil {
				return err
			}
			included, moved = included || written, written
		case "include_next", "import", "embed":
			x.unit.Open = true
		case "undef":
			delete(x.defined, l.operand)
		case "if", "ifdef", "ifndef":
			if depth++; depth > 0 {
				x.enterBranch()
			}
		case "elif", "else", "endif":
			if depth > 0 {
				x.branch = x.branch[:len(x.branch)-1]
			}
			if l.directive == "endif" {
				depth--
			} else if depth > 0 {
				x.enterBranch()
			}
			moved = included // the compiler does not see the #line marks of a branch that it skips
		}
		if !written {
			x.out.WriteString(strings.TrimSuffix(l.raw, "\n"))
			x.out.WriteByte('\n')
		}
		if l.directive == "line" {
			x.follow(l)
		}
		if moved {
			x.mark(p.Name, l.number+strings.Count(l.raw, "\n"))
		}
	}
	x.out.WriteByte('\n') // a final backslash must not swallow what follows
	return nil
}

func (x *expander) enterBranch() {
	x.branches++
	x.branch = append(x.branch, x.branches)
}

// include writes the file that l names, and reports whether it took the directive's place.
func (x *expander) include(from *parsed, l line) (bool, error) {
	p, known := from.found[l.operand]
	var err error
	if !known {
		p, err = x.find(from, l.operand)
		from.found[l.operand] = p
	}
	switch {
	case err != nil:
		return false, fmt.Errorf("%s:%d: %w", from.Name, l.number, err)
	case p == nil:
		x.unit.Open = true
		return false, nil
	case p.active > 1:
		// The second time round, whatever ends a sound cycle has made the compiler skip this line.
		fmt.Fprintf(&x.out, "#error %s includes itself without end\n", quote(p.Name))
		return true, nil
	case x.depth == MaxDepth:
		return false, fmt.Errorf("%s:%d: includes are nested past the limit of %d", from.Name, l.number, MaxDepth)
	}
	x.depth++
	defer func() { x.depth-- }()
	return true, x.write(p)
}

package source

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// ReadFile is Read for a path of the operating system.
func ReadFile(name string) (File, error) {
	f := File{Name: name, in: onDisk}
	return f, f.load()
}

// Embed returns the unit as text to compile on another machine. Its files go by the names that rename gives
// them; a macro from Options.Defines gives way to an earlier definition; and an include that was left to the
// driver is an error, unless the compiler skips it.
func (u Unit) Embed(rename func(string) string) string {
	var pairs []string
	for _, name := range u.Files {
		pairs = append(pairs, quote(name), quote(rename(name)))
	}
	renamer := strings.NewReplacer(pairs...)
	var b strings.Builder
	lines := scan(u.Text)
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if m := defineMark.FindStringSubmatch(l.raw); m != nil && i+1 < len(lines) {
			i++
			fmt.Fprintf(&b, "#ifndef %s\n%s%s#endif\n", m[1], l.raw, lines[i].raw)
			continue
		}
		switch l.directive {
		case "line", "error":
			b.WriteString(renamer.Replace(l.raw))
		case "include":
			name := strings.Trim(l.operand, `"<>`)
			b.WriteString("#error " + quote(name+" not found; an include must name a file beside this one or in a -I folder"))
			b.WriteString(strings.Repeat("\n", strings.Count(l.raw, "\n")))
		default:
			b.WriteString(l.raw)
		}
	}
	return b.String()
}

var defineMark = regexp.MustCompile(`^#line 1 "<define (\w+)`)

// follow adds a #line of the source, which has just been written, to the unit's Lines. That keeps them true for
// text that was expanded before.
func (x *expander) follow(l line) {
	digits, quoted, _ := strings.Cut(l.operand, " ")
	number, err1 := strconv.Atoi(digits)
	name, err2 := strconv.Unquote(quoted)
	if err1 == nil && err2 == nil {
		x.startRun(RestoreNames(name), number)
	}
}

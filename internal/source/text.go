// Package source turns a user's OpenCL C files and macros into the one text that a driver compiles, and maps
// the driver's messages back to those files.
//
// Includes and macros are written into the text, not passed as options, because drivers split options at
// spaces, each in its own way, and cannot read an fs.FS.
package source

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Limits on what Expand takes.
const (
	MaxSize  = 64 << 20 // bytes of source, with everything that it includes
	MaxDepth = 200      // nested includes
)

var errTooLarge = fmt.Errorf("the source and its includes exceed the limit of %d MiB", MaxSize>>20)

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// clean removes what editors add to a file, and refuses what no driver reads correctly.
func clean(name, text string) (string, error) {
	if len(text) > MaxSize {
		return "", errTooLarge
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return "", fmt.Errorf("%s is UTF-16; save it as UTF-8", name)
	}
	text = newlines.Replace(strings.TrimPrefix(text, "\ufeff"))
	if before, _, found := strings.Cut(text, "\x00"); found {
		return "", fmt.Errorf("%s:%d: zero byte in the source; if it is UTF-16, save it as UTF-8", name, 1+strings.Count(before, "\n"))
	}
	return text, nil
}

// standIn is the first of 256 private-use characters that stand for bytes.
const standIn = 0xf000

// quote writes s as a C string literal without escapes, which Intel's compiler does not read in #line. A byte
// that would need one gets its stand-in.
func quote(s string) string {
	b := []byte{'"'}
	for i, r := range s {
		notUTF8 := r == utf8.RuneError && !strings.HasPrefix(s[i:], "\ufffd")
		if r < ' ' || r == '"' || r == '\\' || notUTF8 || strings.HasPrefix(s[i:], "??") { // ?? starts a trigraph
			r = standIn + rune(s[i])
		}
		b = utf8.AppendRune(b, r)
	}
	return string(append(b, '"'))
}

var standIns = regexp.MustCompile(`[\x{f000}-\x{f0ff}]`)

// RestoreNames spells the files in a build log as the user did.
func RestoreNames(log string) string {
	return standIns.ReplaceAllStringFunc(log, func(s string) string {
		r, _ := utf8.DecodeRuneInString(s)
		return string([]byte{byte(r - standIn)})
	})
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w, .]*\))?$`)

// define returns the directive that defines a macro, provided that the value cannot reach past its line.
func define(name, value string) (string, error) {
	if !macroName.MatchString(name) {
		return "", fmt.Errorf("define %q: not a macro name", name)
	}
	line := "#define " + name + " " + value + "\n"
	const after = "#end"
	lines := scan(line + after)
	if strings.ContainsAny(value, "\r\n\x00") || strings.HasSuffix(strings.TrimSpace(value), "??/") || lines[len(lines)-1].raw != after {
		return "", fmt.Errorf("define %s: the value %q must be one line, without an open comment or a final backslash", name, value)
	}
	return line, nil
}

// A line is a logical line: physical lines joined by backslashes and by comments that span them.
type line struct {
	raw       string // as written, with its newline
	number    int
	blank     bool   // nothing but space and comments
	directive string // "include" for #include; empty for other lines
	operand   string // what follows the directive, less comments
	hidden    bool   // it may read a file in a way that Expand does not follow
	open      bool   // the text ends inside a comment
}

var (
	splice    = regexp.MustCompile(`^\\[ \t]*\n`)
	directive = regexp.MustCompile(`^#\s*(\w+)\s*(.*)$`)
)

// hides reports whether code asks if a file exists, or spells a directive's # in another way.
func hides(code string) bool {
	return strings.Contains(code, "__has_include") || strings.HasPrefix(code, "%:") || strings.HasPrefix(code, "??=")
}

// scan splits text into logical lines.
func scan(text string) []line {
	var lines []line
	for number := 1; text != ""; {
		end, code, open := scanLine(text)
		l := line{raw: text[:end], number: number, blank: code == "", hidden: hides(code), open: open}
		if strings.HasPrefix(code, "#") {
			if m := directive.FindStringSubmatch(code); m != nil {
				l.directive, l.operand = m[1], m[2]
			}
		}
		lines = append(lines, l)
		number += strings.Count(l.raw, "\n")
		text = text[end:]
	}
	return lines
}

// scanLine returns the length of the first logical line, and its content without comments.
func scanLine(text string) (end int, code string, open bool) {
	var b strings.Builder
	var in byte // the quote of a literal, '/' in a line comment, '*' in a block comment
	for end < len(text) {
		rest, c := text[end:], text[end]
		if c == '\\' {
			if n := len(splice.FindString(rest)); n > 0 {
				end += n
				continue
			}
		}
		end++
		switch {
		case in == '*':
			if strings.HasPrefix(rest, "*/") {
				in, end = 0, end+1
			}
		case c == '\n':
			return end, strings.TrimSpace(b.String()), false
		case in == '/':
		case in != 0:
			b.WriteByte(c)
			if c == in {
				in = 0
			} else if c == '\\' && end < len(text) {
				b.WriteByte(text[end])
				end++
			}
		case strings.HasPrefix(rest, "/*"), strings.HasPrefix(rest, "//"):
			in, end = rest[1], end+1
			b.WriteByte(' ')
		default:
			if c == '"' || c == '\'' {
				in = c
			}
			b.WriteByte(c)
		}
	}
	return end, strings.TrimSpace(b.String()), in == '*'
}

package source

import (
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// A Diagnostic is one message of a compiler.
type Diagnostic struct {
	File         string
	Line, Column int
	Severity     string
	Message      string
}

// Clang puts the severity after the position. PoCL puts it first, and adds where a macro was spelled.
var message = regexp.MustCompile(`^(?:(error|warning|note): )?(.+?):(\d+):(\d+)(?: <Spelling=.*?:\d+:\d+>)?: (?:(?:fatal )?(error|warning|note): )?(.*)$`)

// Diagnostics picks the messages that have a position out of a build log.
func Diagnostics(log string) []Diagnostic {
	var list []Diagnostic
	for text := range strings.Lines(log) {
		m := message.FindStringSubmatch(strings.TrimRight(text, "\r\n"))
		if m == nil || m[1] == "" && m[5] == "" {
			continue
		}
		d := Diagnostic{File: m[2], Severity: m[1], Message: m[6]}
		if m[5] != "" {
			d.Severity = m[5]
		}
		d.Line, _ = strconv.Atoi(m[3])
		d.Column, _ = strconv.Atoi(m[4])
		list = append(list, d)
	}
	return list
}

// Lines tells where each line of a unit's text came from.
type Lines []run

// A run is consecutive lines of one file.
type run struct {
	start  int // in the unit
	name   string
	number int // in the file
}

// Locate returns the origin of a line of the unit. The name is empty for a line before the first file.
func (l Lines) Locate(line int) (name string, number int) {
	i := sort.Search(len(l), func(i int) bool { return l[i].start > line }) - 1
	if i < 0 {
		return "", 0
	}
	return l[i].name, l[i].number + line - l[i].start
}

var unitPosition = regexp.MustCompile(`(?m)^(input\.cl|<kernel>):\d+:`)

// Rewrite puts the user's files and lines in the log of a compiler that disregards #line, and calls the unit
// input.cl or <kernel>.
func (l Lines) Rewrite(log string) string {
	return unitPosition.ReplaceAllStringFunc(log, func(position string) string {
		line, _ := strconv.Atoi(strings.Split(position, ":")[1])
		if name, number := l.Locate(line); name != "" {
			return fmt.Sprintf("%s:%d:", name, number)
		}
		return position
	})
}

package source

import (
	"regexp"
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

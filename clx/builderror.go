package clx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/internal/source"
	"github.com/opencl/opencl/loader"
)

// A BuildError is a compiler's or a linker's refusal.
type BuildError struct {
	Status      abi.Status
	Diagnostics []Diagnostic // from all the logs, without repeats
	Logs        []BuildLog
}

// A BuildLog is all that one device's compiler said.
type BuildLog struct {
	Device *Device
	Text   string
}

// A Diagnostic is a compiler's message about a place in the user's own files.
type Diagnostic struct {
	File         string
	Line, Column int    // from 1; the column counts bytes
	Severity     string // "error", "warning" or "note"
	Message      string
}

// String returns "file:line:column: severity: message".
func (d Diagnostic) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s", d.File, d.Line, d.Column, d.Severity, d.Message)
}

// Error returns the status and the first few errors, or the start of a log that has no diagnostics.
func (e *BuildError) Error() string {
	var lines []string
	for _, d := range e.Diagnostics {
		if d.Severity == "error" {
			lines = append(lines, d.String())
		}
	}
	for _, log := range e.Logs {
		if len(lines) == 0 {
			lines = strings.FieldsFunc(strings.TrimSpace(log.Text), func(r rune) bool { return r == '\n' || r == '\r' })
		}
	}
	const shown = 5
	if len(lines) > shown {
		lines = append(lines[:shown], fmt.Sprintf("and %d more", len(lines)-shown))
	}
	return strings.Join(slices.Insert(lines, 0, e.Status.Error()), "\n\t")
}

// Unwrap returns the status.
func (e *BuildError) Unwrap() error { return e.Status }

// explain gathers the logs of a failed step. h is 0 if the driver made no program.
func (b *build) explain(h abi.Program, status abi.Status) *BuildError {
	e := &BuildError{Status: status}
	seen := map[source.Diagnostic]bool{}
	for _, d := range b.devices {
		var text string
		if h != 0 {
			text, _ = buildLog(h, d) // the status is worth reporting without it
		}
		e.Logs = append(e.Logs, BuildLog{d, text})
		for _, found := range source.Diagnostics(text) {
			if !seen[found] {
				seen[found], e.Diagnostics = true, append(e.Diagnostics, Diagnostic(found))
			}
		}
	}
	return e
}

func buildLog(h abi.Program, d *Device) (string, error) {
	return query[string](getterAt(loader.GetProgramBuildInfo, h, d.id()), abi.CL_PROGRAM_BUILD_LOG)
}

// Package gen writes the Go code for a program's kernels. What it knows of OpenCL C it learns from the driver's
// compiler, and what it knows of the user's Go types from go/types.
package gen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/internal/probe"
)

// A Config describes one generated file.
type Config struct {
	Output  string // the file's path; the Go types are those of its package
	Package string
	Name    string            // of the generated type
	Types   map[string]string // Go types by the C types' names, as [TypeKey] gives them

	Files   []string // for comments
	Source  string   // all of it, ready to embed
	Options clx.BuildOptions
}

// TypeKey returns the key in Config.Types for a C type, which is the same for "struct body" and "body".
func TypeKey(cType string) string {
	words := strings.Fields(cType)
	if len(words) == 2 && slices.Contains([]string{"struct", "union", "enum"}, words[0]) {
		return words[1]
	}
	return strings.Join(words, " ")
}

// Generate returns the file for a program that was built from the Config's Source and Options.
func Generate(program *clx.Program, c Config) ([]byte, error) {
	built, err := program.NewKernels()
	if err != nil {
		return nil, err
	}
	if len(built) == 0 {
		return nil, fmt.Errorf("there is no kernel in %s", strings.Join(c.Files, ", "))
	}
	g := &generator{Config: c, context: program.Context(), types: map[string]*cType{}}
	if err := g.learnTypes(built); err != nil {
		return nil, err
	}
	kernels, err := g.describe(built)
	if err != nil {
		return nil, err
	}
	layouts, err := g.checkMappings()
	if err != nil {
		return nil, err
	}
	return g.render(kernels, layouts)
}

type generator struct {
	Config
	context *clx.Context
	types   map[string]*cType // those of the parameters, by the driver's name for them
	facts   []probe.Fact      // what the Go code relies on and a launch cannot check
}

// checkMappings compares each Go type that the user named with its C type.
func (g *generator) checkMappings() ([]*layout, error) {
	var mapped []*cType
	used := map[string]bool{}
	for _, t := range slices.SortedFunc(maps.Values(g.types), func(a, b *cType) int { return strings.Compare(a.name, b.name) }) {
		used[TypeKey(t.name)] = true
		if t.mapped && !t.opaque() && !slices.ContainsFunc(mapped, func(u *cType) bool { return u.name == t.name }) {
			mapped = append(mapped, t)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(g.Types)) {
		if !used[key] {
			return nil, fmt.Errorf("-type %s=%s: no parameter has that C type; they have %s",
				key, g.Types[key], strings.Join(slices.Sorted(maps.Keys(used)), ", "))
		}
	}
	return g.match(mapped)
}

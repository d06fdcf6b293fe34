//go:build linux && amd64

package abi

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const headers = `
#define CL_TARGET_OPENCL_VERSION 300
#include <stddef.h>
#include <CL/opencl.h>
#include <CL/cl_egl.h>
#include <CL/cl_layer.h>
`

// TestAgainstHeaders has the C compiler assert, of every name that the system's
// OpenCL headers share with this package, what the Go type checker says of it.
func TestAgainstHeaders(t *testing.T) {
	preprocessed := compileC(t, headers, "-E", "-dD")
	inC := make(map[string]bool)
	for _, word := range regexp.MustCompile(`\w+`).FindAllString(preprocessed, -1) {
		inC[word] = true
	}

	var program strings.Builder
	count := make(map[string]int)
	assert := func(kind, format string, args ...any) {
		count[kind]++
		fmt.Fprintf(&program, "_Static_assert(%s, %[1]q);\n", fmt.Sprintf(format, args...))
	}
	scope, cNames := checkPackage(t)
	sizes := types.SizesFor("gc", "amd64")
	for _, name := range scope.Names() {
		switch o := scope.Lookup(name).(type) {
		case *types.Const:
			if !inC[name] || !strings.HasPrefix(name, "CL_") {
				continue
			}
			if v := o.Val(); v.Kind() == constant.Float {
				f, _ := constant.Float64Val(v)
				assert("constants", "%s == (__typeof__(%[1]s))%x", name, f)
			} else if constant.Sign(v) < 0 {
				assert("constants", "%s == (__int128)%s", name, v.ExactString())
			} else if constant.BitLen(v) == 32 { // C overflows an int in masks such as 0xFF << 24
				assert("constants", "(cl_uint)%s == %s", name, v.ExactString())
			} else {
				assert("constants", "%s == (__int128)%sULL", name, v.ExactString())
			}
		case *types.TypeName:
			c := cNames[name]
			if !inC[c] || c == "cl_icd_dispatch" {
				continue
			}
			assert("types", "sizeof(%s) == %d", c, sizes.Sizeof(o.Type()))
			switch u := o.Type().Underlying().(type) {
			case *types.Array:
				assert("vectors", "sizeof(((%s *)0)->s[0]) == %d", c, sizes.Sizeof(u.Elem()))
			case *types.Basic:
				if u.Kind() != types.Uintptr {
					assert("signs", "((%s)-1 > 0) == %d", c, u.Info()&types.IsUnsigned/types.IsUnsigned)
					assert("kinds", "((%s)0.5 > 0) == %d", c, u.Info()&types.IsFloat/types.IsFloat)
				}
			case *types.Struct:
				assert("structs", "_Alignof(%s) == %d", c, sizes.Alignof(u))
				fields := slices.Collect(u.Fields())
				for i, offset := range sizes.Offsetsof(fields) {
					member := strings.ToLower(wordStart.ReplaceAllString(fields[i].Name(), "${1}${3}_${2}${4}"))
					assert("members", "offsetof(%s, %s) == %d && sizeof(((%[1]s *)0)->%[2]s) == %[4]d",
						c, member, offset, sizes.Sizeof(fields[i].Type()))
				}
			}
		}
	}
	compileC(t, headers+program.String(), "-fsyntax-only")

	t.Log(count)
	for kind, least := range map[string]int{"constants": 900, "types": 170, "vectors": 55, "structs": 10, "members": 40} {
		if count[kind] < least {
			t.Errorf("compared %d %s, want at least %d", count[kind], kind, least)
		}
	}
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])|([A-Z])([A-Z][a-z])`)

// checkPackage type-checks the generated declarations. It also returns the C name
// that each type's doc comment gives.
func checkPackage(t *testing.T) (*types.Scope, map[string]string) {
	fset := token.NewFileSet()
	cName := regexp.MustCompile(`\b(cl_\w+|CLegl\w+|size_t)`)
	cNames := make(map[string]string)
	var files []*ast.File
	for _, name := range []string{"doc.go", "status.go", "ztypes.go", "zvectors.go", "zconstants.go"} {
		f, err := parser.ParseFile(fset, name, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range f.Decls {
			if g, ok := d.(*ast.GenDecl); ok && g.Tok == token.TYPE {
				cNames[g.Specs[0].(*ast.TypeSpec).Name.Name] = cName.FindString(g.Doc.Text())
			}
		}
		files = append(files, f)
	}
	// The errors are about the files left out, which no type or constant needs.
	config := types.Config{Importer: unsafeOnly{}, IgnoreFuncBodies: true, Error: func(error) {}}
	pkg, _ := config.Check("abi", fset, files, nil)
	return pkg.Scope(), cNames
}

type unsafeOnly struct{}

func (unsafeOnly) Import(path string) (*types.Package, error) {
	if path != "unsafe" {
		return nil, os.ErrNotExist
	}
	return types.Unsafe, nil
}

func compileC(t *testing.T, source string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "check.c")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	cc := cmp.Or(os.Getenv("CC"), "cc")
	out, err := exec.CommandContext(t.Context(), cc, append(flags, "-w", path)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s, which needs the OpenCL headers (opencl-c-headers): %v\n%s", cc, err, out)
	}
	return string(out)
}

package clx_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The table in docs/functions.md has one row for each core function, and names only what exists.
func TestFunctionTable(t *testing.T) {
	page, err := os.ReadFile("../docs/functions.md")
	if err != nil {
		t.Fatal(err)
	}
	core, inClx, inLoader := declared(t, "../loader/zcore.go"), declared(t, "*.go"), declared(t, "../loader/*.go")
	if len(core) == 0 {
		t.Fatal("found no core function")
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `cl(\\w+)` \\|(.*)\\|(.*)\\|").FindAllStringSubmatch(string(page), -1) {
		name, counterpart, note := row[1], strings.TrimSpace(row[2]), strings.TrimSpace(row[3])
		if !core[name] {
			t.Errorf("cl%s has a second row, or is no core function", name)
		}
		delete(core, name)
		if (counterpart == "") != strings.HasPrefix(note, "Raw only: ") {
			t.Errorf("cl%s must have either a counterpart or a reason to be raw only", name)
		}
	}
	for name := range core {
		t.Errorf("cl%s has no row", name)
	}
	for _, m := range regexp.MustCompile("`(loader\\.)?([A-Z][\\w.]*)`").FindAllStringSubmatch(string(page), -1) {
		if m[1] == "" && !inClx[m[2]] || m[1] != "" && !inLoader[m[2]] {
			t.Errorf("%s does not exist", m[0])
		}
	}
}

// declared returns the exported funcs and types of the files, and their methods and fields as "Type.Name".
func declared(t *testing.T, pattern string) map[string]bool {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		for node := range ast.Preorder(file) {
			switch d := node.(type) {
			case *ast.FuncDecl:
				names[receiverPrefix(d)+d.Name.Name] = true
			case *ast.TypeSpec:
				names[d.Name.Name] = d.Name.IsExported()
				if s, ok := d.Type.(*ast.StructType); ok {
					for _, field := range s.Fields.List {
						for _, f := range field.Names {
							names[d.Name.Name+"."+f.Name] = true
						}
					}
				}
			}
		}
	}
	return names
}

func receiverPrefix(d *ast.FuncDecl) string {
	if d.Recv != nil {
		for node := range ast.Preorder(d.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name.Name + "."
			}
		}
	}
	return ""
}

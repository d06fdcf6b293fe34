package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

type kind int

const (
	integer kind = iota
	float
	handle    // an address that Go never follows
	structure // with its members known
	opaque    // only ever pointed to
)

// A ctype is a named C type.
type ctype struct {
	c, goName string
	kind      kind
	narrow    bool // takes less than a 64-bit word

	// The rest describes the types that package abi declares.
	declared   bool
	alias      bool
	underlying string
	bitSet     bool
	fields     []decl
	members    []string // the constants that name its values
}

// builtinTypes returns the types that the registry uses and does not define:
// those of C, Direct3D and VA-API.
func builtinTypes() map[string]*ctype {
	m := make(map[string]*ctype)
	add := func(k kind, narrow bool, goName string, names ...string) {
		for _, c := range names {
			m[c] = &ctype{c: c, goName: goName, kind: k, narrow: narrow}
		}
	}
	add(integer, true, "byte", "char", "unsigned char")
	add(integer, true, "int8", "int8_t")
	add(integer, true, "uint8", "uint8_t")
	add(integer, true, "int16", "int16_t")
	add(integer, true, "uint16", "uint16_t")
	add(integer, true, "int32", "int32_t", "int")
	add(integer, true, "uint32", "uint32_t", "unsigned int", "UINT", "D3DFORMAT", "DXGI_FORMAT", "VASurfaceID")
	add(integer, false, "int64", "int64_t")
	add(integer, false, "uint64", "uint64_t")
	add(integer, false, "int", "intptr_t")
	add(integer, false, "Size", "size_t")
	add(float, true, "float32", "float")
	add(float, false, "float64", "double")
	add(handle, false, "uintptr", "HANDLE")
	add(opaque, false, "", "void", "VAImageFormat", "IDirect3DSurface9",
		"ID3D10Buffer", "ID3D10Texture2D", "ID3D10Texture3D", "ID3D11Buffer", "ID3D11Texture2D", "ID3D11Texture3D")
	m["size_t"].declared = true
	return m
}

var (
	handleTypedef = regexp.MustCompile(`^typedef (struct \w+|void) ?\* ?\w+ ?;$`)
	opaqueTypedef = regexp.MustCompile(`^typedef struct \w+ \w+ ?;$`)
	plainTypedef  = regexp.MustCompile(`^typedef ((?:unsigned )?\w+) \w+(?: __attribute__\(\(aligned\(\d\)\)\))? ?;$`)
	scalarName    = regexp.MustCompile(`^cl_(u?(char|short|int|long)|float|double)$`)
	declaration   = regexp.MustCompile(`^(?:const )?((?:unsigned )?\w+)\b ?(\**) ?(\w+)(\[\w*\])?$`)
	funcPointer   = regexp.MustCompile(`^void \(CL_CALLBACK ?\* ?(\w+)\)\(.*\)$`)
	union         = regexp.MustCompile(`^union \{ (\w+) \w+; (\w+) (\w+); \}$`)
)

func (a *api) readTypes(root *node) error {
	pending := slices.DeleteFunc(root.all("types", "type"), func(n *node) bool { return a.experimental[n.name()] })
	// A type may come before the one it is made from, so go round until all are read.
	for len(pending) > 0 {
		var later []*node
		var errs []error
		for _, n := range pending {
			if t, err := a.readType(n); err != nil {
				later, errs = append(later, n), append(errs, fmt.Errorf("type %s: %w", n.name(), err))
			} else if t != nil {
				a.types = append(a.types, t)
				a.typeNamed[t.c] = t
			}
		}
		if len(later) == len(pending) {
			return errors.Join(errs...)
		}
		pending = later
	}
	slices.SortFunc(a.types, func(x, y *ctype) int { return strings.Compare(x.goName, y.goName) })
	for i := 1; i < len(a.types); i++ {
		if x, y := a.types[i-1], a.types[i]; x.goName == y.goName {
			return fmt.Errorf("types %s and %s would both be %s", x.c, y.c, x.goName)
		}
	}
	return nil
}

// readType returns nil for an element that declares no Go type.
func (a *api) readType(n *node) (*ctype, error) {
	t := &ctype{c: n.name(), goName: exported(n.name()), declared: true}
	text := n.text()
	switch category := n.attr["category"]; {
	case category == "include":
		return nil, nil
	case category == "basetype":
		if a.typeNamed[t.c] == nil {
			return nil, errors.New("unknown base type")
		}
		return nil, nil
	case category == "struct":
		t.kind = structure
		for _, m := range n.all("member") {
			f, err := a.readField(m.text())
			if err != nil {
				return nil, err
			}
			t.fields = append(t.fields, f)
		}
	case category != "define":
		return nil, fmt.Errorf("unknown category %q", category)
	case strings.HasPrefix(text, "#"):
		return nil, a.readMacro(t.c, text)
	case handleTypedef.MatchString(text):
		t.kind, t.underlying = handle, "uintptr"
	case opaqueTypedef.MatchString(text):
		t.kind, t.underlying = opaque, "struct{}"
	case plainTypedef.MatchString(text):
		base := a.typeNamed[plainTypedef.FindStringSubmatch(text)[1]]
		if base == nil || base.kind != integer && base.kind != float {
			return nil, fmt.Errorf("unknown base type in %q", text)
		}
		t.kind, t.narrow, t.underlying = base.kind, base.narrow, base.underlying
		if t.underlying == "" {
			t.underlying = base.goName
		}
		t.alias = scalarName.MatchString(t.c)
		t.bitSet = base.bitSet || base.c == "cl_bitfield"
	default:
		return nil, fmt.Errorf("cannot read %q", text)
	}
	return t, nil
}

// A decl declares a struct member, a parameter or a command's result.
type decl struct {
	name     string
	base     *ctype // nil for a function pointer
	stars    int
	length   string // of an array member: a constant's name
	flexible bool   // a parameter written as an array with no length
	callback bool   // a function pointer, or the token that goes with one
}

func (a *api) readDecl(text string) (decl, error) {
	if m := funcPointer.FindStringSubmatch(text); m != nil {
		return decl{name: m[1], callback: true}, nil
	}
	m := declaration.FindStringSubmatch(text)
	if m == nil {
		return decl{}, fmt.Errorf("cannot read %q", text)
	}
	d := decl{name: m[3], base: a.typeNamed[m[1]], stars: len(m[2]), length: strings.Trim(m[4], "[]")}
	if d.base == nil {
		return decl{}, fmt.Errorf("unknown type %s", m[1])
	}
	if m[4] == "[]" {
		d.flexible = true
		d.stars++
	}
	return d, nil
}

func (a *api) readField(text string) (decl, error) {
	// A union of two names for one type keeps the second, which is the newer.
	if m := union.FindStringSubmatch(text); m != nil && m[1] == m[2] {
		text = m[2] + " " + m[3]
	}
	d, err := a.readDecl(text)
	if err == nil && (d.flexible || d.byValue(opaque)) {
		err = fmt.Errorf("member %q has no known size", text)
	}
	return d, err
}

func (d decl) byValue(k kind) bool { return d.base != nil && d.stars == 0 && d.base.kind == k }
func (d decl) narrow() bool        { return d.byValue(integer) && d.base.narrow }
func (d decl) pointer() bool       { return d.stars > 0 && !d.callback }

// goType returns d's type in Go, with qualifier before the names of package abi.
func (d decl) goType(qualifier string) string {
	if d.callback {
		return "uintptr"
	}
	name, stars := d.base.goName, d.stars
	if name == "" {
		name, stars = "unsafe.Pointer", stars-1
	} else if d.base.declared {
		name = qualifier + name
	}
	name = strings.Repeat("*", stars) + name
	if d.length != "" {
		name = "[" + d.length + "]" + name
	}
	return name
}

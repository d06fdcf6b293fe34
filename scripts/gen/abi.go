package main

import "slices"

// from returns the end of a sentence that names where a C name comes from.
func (a *api) from(c string) string {
	if o := a.origin[c]; o != nil {
		return ", from " + o.name
	}
	return ""
}

func (a *api) typesFile() *source {
	s := newSource("abi", "unsafe")
	for _, t := range a.types {
		what := ""
		switch {
		case t.kind == handle:
			what = "the handle "
		case t.kind == opaque:
			what = "the opaque struct "
		case t.bitSet:
			what = "the bit set "
		}
		s.line("// %s is %s%s%s.", t.goName, what, t.c, a.from(t.c))
		if note, ok := typeNotes[t.c]; ok {
			s.line("// %s", note)
		}
		switch {
		case t.alias:
			s.line("type %s = %s\n", t.goName, t.underlying)
		case t.kind == structure:
			s.line("type %s struct {", t.goName)
			for _, f := range t.fields {
				s.line("%s %s", exported(f.name), f.goType(""))
			}
			s.line("}\n")
		default:
			s.line("type %s %s\n", t.goName, t.underlying)
		}
	}
	return s
}

// typeNotes holds what a type's doc comment says beyond its C name.
var typeNotes = map[string]string{
	"cl_half":       "It holds the bits of an IEEE 754 binary16 number; see [HalfFrom].",
	"cl_version":    "Versions compare with < and >; see [MakeVersion].",
	"cl_image_desc": "MemObject also stands for the member buffer, which shares its place in C.",
}

func vectorsFile() *source {
	s := newSource("abi")
	for _, c := range []string{"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"} {
		for _, n := range []int{2, 3, 4, 8, 16} {
			lanes, note := n, ""
			if n == 3 {
				lanes, note = 4, " As in C, it has a fourth lane, which is padding."
			}
			s.line("// %s%d is the vector cl_%s%[2]d.%[4]s", exported(c), n, c, note)
			s.line("type %s%d [%d]%[1]s\n", exported(c), n, lanes)
		}
	}
	return s
}

func (a *api) constantsFile() *source {
	s := newSource("abi")
	for _, o := range append(slices.Clone(a.origins), nil) {
		from := "that the registry assigns to no version or extension"
		if o != nil {
			from = "of " + o.name
		}
		for _, group := range []struct {
			status     bool
			title, typ string
		}{{true, "Statuses", "Status"}, {false, "Constants", ""}} {
			list := a.constantsOf(o, group.status)
			if len(list) == 0 {
				continue
			}
			s.line("// %s %s.\nconst (", group.title, from)
			for _, c := range list {
				s.line("%s %s = %s", c.name, group.typ, c.value)
			}
			s.line(")\n")
		}
	}
	return s
}

func (a *api) constantsOf(o *origin, status bool) []*constant {
	return slices.DeleteFunc(slices.Clone(a.constants), func(c *constant) bool {
		return a.origin[c.name] != o || c.status != status
	})
}

func (a *api) namesFile() *source {
	s := newSource("abi")
	table := func(typ string, members []string) {
		s.line("var namesOf%s = []named[%[1]s]{", typ)
		for _, c := range members {
			s.line("{%s, %[1]q},", c)
		}
		s.line("}\n")
	}
	var statuses []string
	for _, c := range a.constants {
		if c.status {
			statuses = append(statuses, c.name)
		}
	}
	table("Status", statuses)
	for _, t := range a.types {
		if len(t.members) == 0 {
			continue
		}
		if t.bitSet {
			s.line("// String returns the C names of the bits of v, joined by \"|\", with unknown bits in hexadecimal.")
			s.line("func (v %s) String() string { return bitsString(v, namesOf%[1]s) }\n", t.goName)
		} else {
			s.line("// String returns the C name of v, or v in hexadecimal if it has none.")
			s.line("func (v %s) String() string { return enumString(v, namesOf%[1]s) }\n", t.goName)
		}
		table(t.goName, t.members)
	}
	return s
}

// Package probe asks a driver's compiler about the types of an OpenCL C source, without parsing the source and
// without running anything.
//
// A probe is text to append to the source. For each question it has an empty kernel whose required work-group
// size is a constant expression that holds the answer, and CL_KERNEL_COMPILE_WORK_GROUP_SIZE reads that back.
// It uses builtins of Clang, on which OpenCL compilers rest; build it with Flags.
package probe

import (
	"fmt"
	"regexp"
	"strings"
)

// Flags are the compiler options to add for a probe. They keep the source's warnings from being printed again.
const Flags = "-w"

// A Query asks about a type, or about one field of it.
type Query struct {
	Type  string // "real" or "struct body"; see Askable
	Field string // "pos" or "pos.x", or empty for the type itself
}

// An Answer describes the type, or the field's type.
type Answer struct {
	Size    int
	Offset  int    // of a field
	Builtin string // such as "float4", "sampler_t" or "queue_t"; empty for a struct, an array and the like
}

// A Probe is a set of questions about one source.
type Probe struct {
	Label   string // tells apart the probes of sources that are linked together; letters and digits
	Queries []Query
}

// A builtin is a type that a probe recognizes. Its code in an answer is its index.
type builtin struct {
	name, spelling string
	when           string // a condition for #if, if the type may not exist
}

var builtins = func() []builtin {
	list := []builtin{
		{},
		{"sampler_t", "sampler_t", ""},
		{"queue_t", "queue_t", "__OPENCL_C_VERSION__ == 200 || defined(__opencl_c_device_enqueue)"},
		{"char", "signed char", ""},
	}
	for _, s := range []builtin{
		{"char", "char", ""}, {"uchar", "unsigned char", ""}, {"short", "short", ""}, {"ushort", "unsigned short", ""},
		{"int", "int", ""}, {"uint", "unsigned int", ""}, {"long", "long", ""}, {"ulong", "unsigned long", ""},
		{"half", "half", ""}, {"float", "float", ""}, {"double", "double", "defined(cl_khr_fp64) || defined(__opencl_c_fp64)"},
	} {
		list = append(list, s)
		for _, lanes := range []int{2, 3, 4, 8, 16} {
			list = append(list, builtin{fmt.Sprint(s.name, lanes), fmt.Sprintf("%s __attribute__((ext_vector_type(%d)))", s.spelling, lanes), s.when})
		}
	}
	return list
}()

// A number goes into two dimensions, as digits of this base, because some drivers keep 16 bits of each.
const base = 1 << 15

var identifier = regexp.MustCompile(`[A-Za-z_]\w*`)

// Text returns what to append to the source.
func (p Probe) Text() string {
	var b strings.Builder
	b.WriteString("\n#line 1 \"<probe>\"\n#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n")
	// Drivers report names as they are after preprocessing, so a macro of such a name came later.
	names := "char short int long half float double"
	for _, q := range p.Queries {
		names += " " + q.Type + " " + q.Field
	}
	for _, name := range identifier.FindAllString(names, -1) {
		fmt.Fprintf(&b, "#undef %s\n", name)
	}
	var terms []string
	for code, t := range builtins[1:] {
		name := fmt.Sprint("clx_probe_type", code+1)
		declaration := fmt.Sprintf("typedef %s %s;\n", t.spelling, name)
		if t.when != "" {
			declaration = fmt.Sprintf("#if %s\n%s#else\ntypedef struct { char c; } %s;\n#endif\n", t.when, declaration, name)
		}
		b.WriteString(declaration)
		terms = append(terms, fmt.Sprintf("__builtin_types_compatible_p(T, %s) ? %d : ", name, code+1))
	}
	fmt.Fprintf(&b, "#define CLX_PROBE_CODE(T) (%s0)\n", strings.Join(terms, ""))
	kernel := func(name, number, code string) {
		fmt.Fprintf(&b, "__kernel __attribute__((reqd_work_group_size(1 + %s %% %d, 1 + %[1]s / %[2]d, 1 + %s))) void %s(__global int *clx_probe_unused) {}\n",
			number, base, code, name)
	}
	for i, q := range p.Queries {
		t := q.Type
		if q.Field != "" {
			t = fmt.Sprintf("__typeof__(((%s *)0)->%s)", q.Type, q.Field)
			kernel(p.kernel("offset", i), fmt.Sprintf("__builtin_offsetof(%s, %s)", q.Type, q.Field), "0")
		}
		kernel(p.kernel("size", i), "sizeof("+t+")", "CLX_PROBE_CODE("+t+")")
	}
	return b.String()
}

func (p Probe) kernel(what string, i int) string {
	return fmt.Sprintf("clx_probe%s_%s%d", p.Label, what, i)
}

// Read returns an answer for each query. groupSize gives the CL_KERNEL_COMPILE_WORK_GROUP_SIZE of a kernel of the
// built probe.
func (p Probe) Read(groupSize func(kernel string) ([3]int, error)) ([]Answer, error) {
	read := func(kernel string) (number int, builtin string, err error) {
		v, err := groupSize(kernel)
		if err != nil {
			return 0, "", err
		}
		if min(v[0], v[1], v[2]) < 1 || max(v[0], v[1]) > base || v[2] > len(builtins) {
			return 0, "", fmt.Errorf("the driver reports the work-group size %v for %s, which is no answer", v, kernel)
		}
		return v[0] - 1 + (v[1]-1)*base, builtins[v[2]-1].name, nil
	}
	answers := make([]Answer, len(p.Queries))
	for i, q := range p.Queries {
		a := &answers[i]
		var err error
		if a.Size, a.Builtin, err = read(p.kernel("size", i)); err == nil && q.Field != "" {
			a.Offset, _, err = read(p.kernel("offset", i))
		}
		if err != nil {
			return nil, err
		}
	}
	return answers, nil
}

var typeName = regexp.MustCompile(`^(?:(struct|union|enum) )?([A-Za-z_]\w*)$`)

// Askable reports whether a probe of source can ask about a type that a driver has named. It passes over types
// without a name, and those that seem to have no size: void, and a struct that is never defined. One such type
// would fail the whole probe, which some drivers announce on standard error.
func Askable(source, name string) bool {
	m := typeName.FindStringSubmatch(name)
	if m == nil || name == "void" {
		return false
	}
	tag := m[2]
	if m[1] == "" {
		alias := regexp.MustCompile(`typedef\s+(?:const\s+)?(?:void|(?:struct|union)\s+(\w+))\s+` + name + `\s*;`).FindStringSubmatch(source)
		if alias == nil {
			return true
		}
		tag = alias[1]
	}
	return tag != "" && regexp.MustCompile(tag+`(?:\s|//.*|/\*(?s:.*?)\*/)*\{`).MatchString(source)
}

package gen

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/opencl/opencl/clx"
)

func upperFirst(s string) string { return mapFirst(unicode.ToUpper, s) }
func lowerFirst(s string) string { return mapFirst(unicode.ToLower, s) }

func mapFirst(f func(rune) rune, s string) string {
	_, n := utf8.DecodeRuneInString(s)
	return strings.Map(f, s[:n]) + s[n:]
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// Words returns the runs of letters and digits in s.
func Words(s string) []string { return strings.FieldsFunc(s, isSeparator) }

// Exported turns a name such as "box_blur" into "BoxBlur". prefix goes before one that Go would not export.
func Exported(name, prefix string) string {
	var b strings.Builder
	for _, word := range Words(name) {
		b.WriteString(upperFirst(word))
	}
	if !token.IsExported(b.String()) {
		return prefix + b.String()
	}
	return b.String()
}

// identifier replaces what C allows in a name and Go does not.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if isSeparator(r) {
			return '_'
		}
		return r
	}, name)
}

// reservedMethods are the generated type's own members, and the methods whose signatures go vet prescribes.
var reservedMethods = []string{
	"Kernel", "Program", "Release",
	"GobDecode", "GobEncode", "MarshalJSON", "MarshalXML", "ReadByte", "ReadRune",
	"UnmarshalJSON", "UnmarshalXML", "UnreadByte", "UnreadRune", "WriteByte",
}

// methodNames returns a name for each kernel. Kernels that collide all lose the plain name, so that adding one
// never sends an existing call to another kernel.
func methodNames(kernels []string) []string {
	names, claims := make([]string, len(kernels)), map[string]int{}
	for i, k := range kernels {
		if names[i] = Exported(k, "Run"); slices.Contains(reservedMethods, names[i]) {
			names[i] = "Run" + names[i]
		}
		claims[names[i]]++
	}
	for i, k := range kernels {
		if claims[names[i]] > 1 {
			names[i] = free(names[i]+"_"+identifier(k), names[:i])
		}
	}
	return names
}

// reservedParams are the names that a method's body uses.
var reservedParams = []string{"kernels", "queue", "work", "opts", "arena", "abi", "clx", "unsafe", "byte"}

// paramNames keeps the C names where Go allows.
func paramNames(params []clx.Param) []string {
	taken := slices.Clone(reservedParams)
	for i, p := range params {
		name := identifier(p.Name)
		if name == "" || name == "_" {
			name = fmt.Sprint("arg", i)
		}
		taken = append(taken, free(name, taken))
	}
	return taken[len(reservedParams):]
}

// free adds underscores to name until it is neither taken nor a keyword.
func free(name string, taken []string) string {
	for token.IsKeyword(name) || slices.Contains(taken, name) {
		name += "_"
	}
	return name
}

package main

import (
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// maxArgs is the most arguments that package ccall passes, and registerArgs
// is how many of them travel in registers on arm64.
const (
	maxArgs      = 16
	registerArgs = 8
)

// A command is a C function.
type command struct {
	c, goName  string
	origin     *origin
	deprecated string // the version that deprecated it, if any
	result     decl
	params     []decl // less a trailing errcode_ret
	errcode    bool
}

// deprecatedBy gives the version that deprecated the commands whose
// declarations are marked as last current in the version of the key.
var deprecatedBy = map[string]string{"1_0": "1.1", "1_1": "1.2", "1_2": "2.0", "2_0": "2.1", "2_2": "3.0"}

var suffix = regexp.MustCompile(`^(?:CL_API_SUFFIX__VERSION_(\d_\d)(_DEPRECATED)?)?$`)

// reserved holds the identifiers that the body of a generated call uses.
var reserved = strings.Fields("abi ccall core create discovery e err fn r resolve runtime sigguard unsafe")

func (a *api) readCommands(root *node) error {
	for _, n := range root.all("commands", "command") {
		protos := n.all("proto")
		if len(protos) != 1 {
			return fmt.Errorf("command %q: want one proto element", n.text())
		}
		name := protos[0].name()
		if a.experimental[name] {
			continue
		}
		c := &command{c: name, goName: strings.TrimPrefix(name, "cl"), origin: a.origin[name]}
		if err := a.readCommand(c, n); err != nil {
			return fmt.Errorf("command %s: %w", name, err)
		}
		a.commands = append(a.commands, c)
	}
	slices.SortFunc(a.commands, func(x, y *command) int {
		switch {
		case x.origin.core() == y.origin.core():
			return strings.Compare(x.c, y.c)
		case x.origin.core():
			return -1
		}
		return 1
	})
	return nil
}

func (a *api) readCommand(c *command, n *node) (err error) {
	if c.origin == nil {
		return errors.New("in no version and no extension")
	}
	m := suffix.FindStringSubmatch(n.attr["suffix"])
	if m == nil || m[2] != "" && deprecatedBy[m[1]] == "" {
		return fmt.Errorf("unknown suffix %q", n.attr["suffix"])
	} else if m[2] != "" {
		c.deprecated = deprecatedBy[m[1]]
	}
	if c.result, err = a.readDecl(n.all("proto")[0].text()); err != nil {
		return err
	}
	for _, p := range n.all("param") {
		d, err := a.readDecl(p.text())
		if err != nil {
			return err
		}
		if name := unexported(d.name); token.IsKeyword(name) || slices.Contains(reserved, name) {
			return fmt.Errorf("the name of parameter %s is taken in Go", d.name)
		}
		if d.name == "user_data" && len(c.params) > 0 && c.params[len(c.params)-1].callback {
			d.callback = true
		}
		c.params = append(c.params, d)
	}
	if err := c.checkShape(); err != nil {
		return err
	}
	if i := slices.IndexFunc(c.params, func(d decl) bool { return d.name == "errcode_ret" }); i >= 0 {
		if i != len(c.params)-1 || c.params[i].goType("") != "*Int" || c.returnsStatus() || c.returnsNothing() {
			return errors.New("errcode_ret is not the last parameter, a cl_int *, of a function that makes something")
		}
		c.params, c.errcode = c.params[:i], true
	}
	if r := c.result; !c.returnsStatus() && !c.returnsNothing() && !r.byValue(handle) && r.goType("") != "unsafe.Pointer" {
		return fmt.Errorf("unknown kind of result, %s", r.goType(""))
	}
	return nil
}

// checkShape makes sure that a row of machine words can carry the call on
// every supported target.
func (c *command) checkShape() error {
	if len(c.params) > maxArgs {
		return fmt.Errorf("%d arguments; a call carries at most %d", len(c.params), maxArgs)
	}
	for _, d := range append([]decl{c.result}, c.params...) {
		if d.byValue(float) || d.byValue(structure) {
			return fmt.Errorf("%s is a %s by value; a call carries only integers and pointers", d.name, d.base.c)
		}
	}
	for i, d := range c.params {
		if d.byValue(opaque) || d.length != "" {
			return fmt.Errorf("cannot pass parameter %s", d.name)
		}
		if i > registerArgs && d.narrow() && c.params[i-1].narrow() {
			return fmt.Errorf("%s and %s are adjacent 32-bit arguments past the eighth, which Apple's arm64 packs into one word",
				c.params[i-1].name, d.name)
		}
	}
	return nil
}

func (c *command) returnsStatus() bool {
	return c.result.byValue(integer) && c.result.base.c == "cl_int"
}

func (c *command) returnsNothing() bool { return c.result.byValue(opaque) && c.result.base.c == "void" }

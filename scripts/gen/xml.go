package main

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// schema lists every element that the generator knows, with its attributes.
// Any element may also have a comment, as an attribute or as a child.
var schema = map[string]string{
	"registry":                                      "",
	"registry/types":                                "",
	"registry/types/type":                           "category name requires",
	"registry/types/type/name":                      "",
	"registry/types/type/type":                      "",
	"registry/types/type/member":                    "",
	"registry/types/type/member/enum":               "",
	"registry/types/type/member/name":               "",
	"registry/types/type/member/type":               "",
	"registry/enums":                                "name type vendor start end",
	"registry/enums/enum":                           "name value bitpos",
	"registry/enums/unused":                         "start end",
	"registry/commands":                             "",
	"registry/commands/command":                     "prefix suffix",
	"registry/commands/command/proto":               "",
	"registry/commands/command/proto/name":          "",
	"registry/commands/command/proto/type":          "",
	"registry/commands/command/param":               "",
	"registry/commands/command/param/name":          "",
	"registry/commands/command/param/type":          "",
	"registry/feature":                              "api name number",
	"registry/feature/require":                      "",
	"registry/feature/require/command":              "name",
	"registry/feature/require/enum":                 "name",
	"registry/feature/require/type":                 "name",
	"registry/extensions":                           "",
	"registry/extensions/extension":                 "name revision supported ratified depends condition experimental promotedto obsoletedby",
	"registry/extensions/extension/require":         "condition depends",
	"registry/extensions/extension/require/command": "name requires",
	"registry/extensions/extension/require/enum":    "name",
	"registry/extensions/extension/require/type":    "name",
}

// A node is an XML element.
type node struct {
	tag, path string
	attr      map[string]string
	children  []*node
	raw       []byte // the text inside it, at any depth
}

// text returns the text inside n with each run of space made one blank.
func (n *node) text() string { return strings.Join(strings.Fields(string(n.raw)), " ") }

// all returns the descendants of n that the path of tags leads to.
func (n *node) all(tags ...string) []*node {
	if len(tags) == 0 {
		return []*node{n}
	}
	var found []*node
	for _, c := range n.children {
		if c.tag == tags[0] {
			found = append(found, c.all(tags[1:]...)...)
		}
	}
	return found
}

// name returns n's name, which the registry gives as an attribute or a child.
func (n *node) name() string {
	if names := n.all("name"); len(names) > 0 {
		return names[0].text()
	}
	return n.attr["name"]
}

// parseXML returns the registry element, having checked it against schema.
func parseXML(text []byte) (*node, error) {
	d := xml.NewDecoder(bytes.NewReader(text))
	open := []*node{{}}
	for {
		token, err := d.Token()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			n, err := open[len(open)-1].add(t)
			if err != nil {
				line, _ := d.InputPos()
				return nil, fmt.Errorf("line %d: %w", line, err)
			}
			open = append(open, n)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			for _, n := range open {
				n.raw = append(n.raw, t...)
			}
		}
	}
	roots := open[0].all("registry")
	if len(roots) != 1 {
		return nil, errors.New("want one registry element")
	}
	return roots[0], nil
}

func (n *node) add(t xml.StartElement) (*node, error) {
	c := &node{tag: t.Name.Local, attr: make(map[string]string)}
	c.path = strings.TrimPrefix(n.path+"/"+c.tag, "/")
	attrs, ok := schema[c.path]
	if !ok && c.tag != "comment" {
		return nil, fmt.Errorf("unknown element %s", c.path)
	}
	for _, a := range t.Attr {
		if a.Name.Local != "comment" && !slices.Contains(strings.Fields(attrs), a.Name.Local) {
			return nil, fmt.Errorf("unknown attribute %s of %s", a.Name.Local, c.path)
		}
		c.attr[a.Name.Local] = a.Value
	}
	n.children = append(n.children, c)
	return c, nil
}

package clx

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/internal/probe"
	"github.com/opencl/opencl/loader"
)

// A recipe is what it takes to build a program again with a probe. It has no units if that cannot or should not
// be done.
type recipe struct {
	units  []unit
	linked bool // the units are compiled one by one
}

// A unit is a source with its includes in place, and the compiler's options.
type unit struct{ text, flags string }

func linkedRecipe(parts []*Program) recipe {
	r := recipe{linked: true}
	for _, part := range parts {
		if len(part.recipe.units) == 0 {
			return recipe{}
		}
		r.units = append(r.units, part.recipe.units...)
	}
	return r
}

// unitOf returns the index of a unit that declares the kernel and names the type, or -1. Two units can give one
// name to different types.
func (r recipe) unitOf(key typeKey) int {
	if len(r.units) == 1 {
		return 0
	}
	declaration := regexp.MustCompile(`(?m)^(?:[^/*\n]*\s)?void\s+` + regexp.QuoteMeta(key.kernel) + `\s*\([^{;]*\b` + regexp.QuoteMeta(key.name) + `\b`)
	return slices.IndexFunc(r.units, func(u unit) bool { return declaration.MatchString(u.text) })
}

// A typeKey is a type's name as a kernel's parameters have it.
type typeKey struct{ kernel, name string }

// probedType returns what the compiler says of a kernel's parameter whose type is opaque, and zero for any other.
// One probe serves all the kernels. If it fails the types stay unknown, which is no reason to refuse a kernel.
// The caller has a use of p.
func (p *Program) probedType(kernel string, of Param) probe.Answer {
	if reported := newParam(of); !reported.opaque() || len(p.recipe.units) == 0 {
		return probe.Answer{}
	}
	p.probeOnce.Do(func() { p.probed, _ = p.probeTypes() })
	return p.probed[typeKey{kernel, of.elemName()}]
}

func (p *Program) probeTypes() (map[typeKey]probe.Answer, error) {
	keys, err := p.opaqueTypes()
	if err != nil {
		return nil, err
	}
	type place struct{ unit, query int }
	probes, places := make([]probe.Probe, len(p.recipe.units)), map[typeKey]place{}
	for _, key := range keys {
		u := p.recipe.unitOf(key)
		if u < 0 {
			continue
		}
		q, to := probe.Query{Type: key.name}, &probes[u]
		if i := slices.Index(to.Queries, q); i >= 0 {
			places[key] = place{u, i}
		} else if probe.Askable(p.recipe.units[u].text, key.name) {
			places[key] = place{u, len(to.Queries)}
			to.Label, to.Queries = fmt.Sprint(u), append(to.Queries, q)
		}
	}
	if len(places) == 0 {
		return nil, nil
	}
	h, err := p.buildProbes(probes)
	if err != nil {
		return nil, err
	}
	defer loader.ReleaseProgram(h)

	answers := make([][]probe.Answer, len(probes))
	for u, one := range probes {
		if answers[u], err = readProbe(h, one, p.devices); err != nil {
			return nil, err
		}
	}
	types := map[typeKey]probe.Answer{}
	for key, at := range places {
		types[key] = answers[at.unit][at.query]
	}
	return types, nil
}

// opaqueTypes lists the types that the driver reports by name only.
func (p *Program) opaqueTypes() (keys []typeKey, err error) {
	err = p.eachKernel(func(h abi.Kernel, name string) error {
		params, err := readParams(h)
		for _, param := range params {
			if key := (typeKey{name, param.elemName()}); param.opaque() && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
		return err
	})
	return keys, err
}

// buildProbes builds the recipe with a probe after each unit.
func (p *Program) buildProbes(probes []probe.Probe) (abi.Program, error) {
	b := &build{c: p.r.ctx, devices: p.devices}
	var objects []abi.Program
	for i, u := range p.recipe.units {
		b.flags = u.flags + " " + probe.Flags
		if !p.recipe.linked {
			return b.fromText(u.text + probes[i].Text())
		}
		h, err := b.objectFromText(u.text + probes[i].Text())
		if err != nil {
			return 0, err
		}
		defer loader.ReleaseProgram(h)
		objects = append(objects, h)
	}
	b.flags = ""
	return b.link(objects)
}

// readProbe returns the answers on which the devices agree, and zero for the others.
func readProbe(h abi.Program, p probe.Probe, devices []*Device) (agreed []probe.Answer, err error) {
	for _, d := range devices {
		answers, err := p.Read(func(kernel string) (size [3]int, err error) {
			err = withKernel(h, kernel, func(k abi.Kernel) error {
				size, err = query[[3]int](getterAt(loader.GetKernelWorkGroupInfo, k, d.id()), abi.CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
				return err
			})
			return size, err
		})
		if err != nil {
			return nil, err
		}
		for i, before := range agreed {
			if answers[i] != before {
				answers[i] = probe.Answer{}
			}
		}
		agreed = answers
	}
	return agreed, nil
}

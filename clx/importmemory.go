package clx

import (
	"slices"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/loader"
)

// describeMemory reads the type, size and access of a raw memory object, which must be of c and should be a k.
func (c *Context) describeMemory(h abi.Mem, k *kind) (*memory, error) {
	if h == 0 {
		return nil, k.errNil()
	}
	var owner abi.Context
	var flags abi.MemFlags
	m := new(memory)
	r := reader[abi.MemInfo]{get: getter(loader.GetMemObjectInfo, h)}
	read(&r, abi.CL_MEM_CONTEXT, &owner)
	read(&r, abi.CL_MEM_TYPE, &m.typ)
	read(&r, abi.CL_MEM_SIZE, &m.size)
	read(&r, abi.CL_MEM_FLAGS, &flags)
	if r.err == nil && owner != c.id() {
		r.err = k.errForeign()
	}
	set := func(flag abi.MemFlags) bool { return flags&flag != 0 }
	m.access = Access(max(slices.IndexFunc(kernelAccessFlags[:], set), 0))
	m.hostAccess = Access(max(slices.IndexFunc(hostAccessFlags[:], set), 0))
	return m, r.err
}

// Package opencl is the root of a module that binds OpenCL without cgo. It has no code: start at package
// [github.com/opencl/opencl/clx].
package opencl

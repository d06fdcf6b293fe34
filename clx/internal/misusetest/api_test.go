package misusetest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/opencl/opencl/abi"
	"github.com/opencl/opencl/clx"
	"github.com/opencl/opencl/clx/algo"
	"github.com/opencl/opencl/clx/info"
)

// elem instantiates whatever is generic.
type elem = uint32

var functions = map[string]any{
	"clx.After":             clx.After,
	"clx.Box":               clx.Box,
	"clx.CopyBufferToImage": clx.CopyBufferToImage[elem],
	"clx.CopyImageToBuffer": clx.CopyImageToBuffer[elem],
	"clx.Declare":           clx.Declare[elem],
	"clx.DefaultDevice":     clx.DefaultDevice,
	"clx.Devices":           clx.Devices,
	"clx.FillImage":         clx.FillImage[elem],
	"clx.FindDevice":        clx.FindDevice,
	"clx.Global":            clx.Global,
	"clx.Image1D":           clx.Image1D,
	"clx.Image1DArray":      clx.Image1DArray,
	"clx.Image2D":           clx.Image2D,
	"clx.Image2DArray":      clx.Image2DArray,
	"clx.Image3D":           clx.Image3D,
	"clx.ImportBuffer":      clx.ImportBuffer[elem],
	"clx.ImportContext":     clx.ImportContext,
	"clx.ImportDevice":      clx.ImportDevice,
	"clx.ImportPipe":        clx.ImportPipe[elem],
	"clx.ImportPlatform":    clx.ImportPlatform,
	"clx.MakeAligned":       clx.MakeAligned[elem],
	"clx.MapImageAsync":     clx.MapImageAsync[elem],
	"clx.MapImage":          clx.MapImage[elem],
	"clx.NewBufferFrom":     clx.NewBufferFrom[elem],
	"clx.NewBufferOver":     clx.NewBufferOver[elem],
	"clx.NewBuffer":         clx.NewBuffer[elem],
	"clx.NewContext":        clx.NewContext,
	"clx.NewHostSlice":      clx.NewHostSlice[elem],
	"clx.NewImage":          clx.NewImage,
	"clx.NewImageFromGo":    clx.NewImageFromGo,
	"clx.NewImageFrom":      clx.NewImageFrom[elem],
	"clx.NewImageOver":      clx.NewImageOver[elem],
	"clx.NewPipe":           clx.NewPipe[elem],
	"clx.NewRagged":         clx.NewRagged[elem],
	"clx.NewSVMOver":        clx.NewSVMOver[elem],
	"clx.NewSVM":            clx.NewSVM[elem],
	"clx.PerContext":        clx.PerContext[any, elem],
	"clx.Platforms":         clx.Platforms,
	"clx.ProfileObjects":    clx.ProfileObjects,
	"clx.ReadImageAsync":    clx.ReadImageAsync[elem],
	"clx.ReadImage":         clx.ReadImage[elem],
	"clx.Record":            clx.Record,
	"clx.Specialize":        clx.Specialize[elem],
	"clx.TotalUsage":        clx.TotalUsage,
	"clx.View":              clx.View[elem, elem],
	"clx.WaitAll":           clx.WaitAll,
	"clx.WriteImageAsync":   clx.WriteImageAsync[elem],
	"clx.WriteImage":        clx.WriteImage[elem],

	"algo.Dot":           algo.Dot[elem],
	"algo.ExclusiveScan": algo.ExclusiveScan[elem],
	"algo.ExclusiveSum":  algo.ExclusiveSum[elem],
	"algo.Filter":        algo.Filter[elem],
	"algo.InclusiveScan": algo.InclusiveScan[elem],
	"algo.InclusiveSum":  algo.InclusiveSum[elem],
	"algo.Map":           algo.Map[elem],
	"algo.Max":           algo.Max[elem],
	"algo.MaxIndex":      algo.MaxIndex[elem],
	"algo.Min":           algo.Min[elem],
	"algo.MinIndex":      algo.MinIndex[elem],
	"algo.Normal":        algo.Normal[float32],
	"algo.Reduce":        algo.Reduce[elem],
	"algo.Sort":          algo.Sort[elem],
	"algo.SortByKey":     algo.SortByKey[elem, elem],
	"algo.Sum":           algo.Sum[elem],
	"algo.Uniform":       algo.Uniform[elem],

	"info.Device":   info.Device,
	"info.Platform": info.Platform,
}

// keys has a good key of each type.
var keys = []any{
	info.PlatformName, info.DeviceName, info.ContextDevices, info.QueueProperties, info.MemSize, info.ImageWidth,
	info.PipeMaxPackets, info.SamplerFilterMode, info.ProgramNumDevices, info.ProgramBuildLog, info.KernelNumArgs,
	info.KernelArgName, info.KernelWorkGroupSize, info.EventCommandType, info.ProfilingCommandEnd,
	clx.SubGroupInfo[int](abi.CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE),
}

// exported returns each exported function and method in the packages' source, by names such as
// "clx.Buffer.Read". A method is one of a type that kinds has.
func exported(t *testing.T, kinds map[reflect.Type]*kind) (names []string, funcs map[string]reflect.Value) {
	receivers := map[string]reflect.Type{}
	for typ := range kinds {
		name, _, _ := strings.Cut(strings.TrimPrefix(typ.String(), "*"), "[")
		if receivers[name] == nil || !strings.Contains(typ.String(), "float32") {
			receivers[name] = typ
		}
	}
	funcs = map[string]reflect.Value{}
	for _, pattern := range []string{"../../*.go", "../../info/*.go", "../../algo/*.go"} {
		for _, path := range must(filepath.Glob(pattern)) {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file := must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
			for _, decl := range file.Decls {
				d, ok := decl.(*ast.FuncDecl)
				if !ok || !d.Name.IsExported() {
					continue
				}
				name := file.Name.Name + "." + d.Name.Name
				f := reflect.ValueOf(functions[name])
				if d.Recv != nil {
					owner, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(d.Recv.List[0].Type), "*"), "[")
					if !token.IsExported(owner) {
						continue
					}
					owner = file.Name.Name + "." + owner
					if name, f = owner+"."+d.Name.Name, (reflect.Value{}); receivers[owner] != nil {
						method, _ := receivers[owner].MethodByName(d.Name.Name)
						f = method.Func
					}
				}
				if !f.IsValid() {
					t.Errorf("%s is not tried: add it to functions, or its receiver to newTrial", name)
					continue
				}
				names, funcs[name] = append(names, name), f
			}
		}
	}
	if len(names) < len(functions) {
		t.Fatalf("found only %d exported functions", len(names))
	}
	return names, funcs
}

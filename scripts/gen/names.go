package main

import "strings"

// spellings holds the words of C names that are not simply capitalized in Go.
var spellings = func() map[string]string {
	m := make(map[string]string)
	for _, w := range strings.Fields(`
		ANB API ARM D3D10 D3D11 DX9 EGL EXT FD FP GL ICD ICDL ID IDs IL ILs IMG INTEL ION KHR LOD LUID
		OpenCL PCI QCOM SAD SPIRV SVM UUID VA Image2D Image3D NDRange MemObject 8Bit 4x8Bit GLint GLuint GLenum GLsync`) {
		m[strings.ToLower(w)] = w
	}
	return m
}()

// exported turns cl_device_id or CL_DEVICE_ID into DeviceID.
func exported(c string) string {
	if rest, ok := strings.CutPrefix(c, "CLegl"); ok {
		return "EGL" + rest
	}
	var b strings.Builder
	for w := range strings.SplitSeq(strings.TrimPrefix(strings.ToLower(c), "cl_"), "_") {
		if s, ok := spellings[w]; ok {
			b.WriteString(s)
		} else if w != "" {
			b.WriteString(strings.ToUpper(w[:1]) + w[1:])
		}
	}
	return b.String()
}

// unexported turns num_svm_pointers into numSVMPointers.
func unexported(c string) string {
	first, rest, _ := strings.Cut(c, "_")
	return first + exported(rest)
}

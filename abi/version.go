package abi

import "fmt"

// MakeVersion packs a version as CL_MAKE_VERSION does: it keeps the low 10 bits
// of major and of minor, and the low 12 bits of patch.
func MakeVersion(major, minor, patch int) Version {
	return Version(major&CL_VERSION_MAJOR_MASK)<<(CL_VERSION_MINOR_BITS+CL_VERSION_PATCH_BITS) |
		Version(minor&CL_VERSION_MINOR_MASK)<<CL_VERSION_PATCH_BITS |
		Version(patch&CL_VERSION_PATCH_MASK)
}

// Major is CL_VERSION_MAJOR.
func (v Version) Major() int { return int(v >> (CL_VERSION_MINOR_BITS + CL_VERSION_PATCH_BITS)) }

// Minor is CL_VERSION_MINOR.
func (v Version) Minor() int { return int(v >> CL_VERSION_PATCH_BITS & CL_VERSION_MINOR_MASK) }

// Patch is CL_VERSION_PATCH.
func (v Version) Patch() int { return int(v & CL_VERSION_PATCH_MASK) }

// String returns the version in the form "3.0.0".
func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major(), v.Minor(), v.Patch()) }

// String returns the version in the form "3.0.0". Convert v to a [Version],
// which has the same bits, to take it apart.
func (v VersionKHR) String() string { return Version(v).String() }

package abi

import "strconv"

// A Status is the cl_int that an OpenCL function gives to say how it went. Every
// status but [CL_SUCCESS] is an error, and serves as a target of errors.Is.
type Status int32

// Err returns nil for CL_SUCCESS, and otherwise s.
func (s Status) Err() error {
	if s == CL_SUCCESS {
		return nil
	}
	return s
}

// Error returns the C name of s, or its number if it has none.
func (s Status) Error() string {
	if name, ok := nameOf(s, namesOfStatus); ok {
		return name
	}
	return "OpenCL status " + strconv.Itoa(int(s))
}

// An ExecutionStatus is the state of an event's command: CL_QUEUED, CL_SUBMITTED,
// CL_RUNNING, CL_COMPLETE or, if the command failed, a negative [Status].
type ExecutionStatus int32

// String returns the C name of the state or of the failure.
func (s ExecutionStatus) String() string {
	if s < 0 {
		return Status(s).Error()
	}
	return enumString(s, namesOfExecutionStatus)
}

var namesOfExecutionStatus = []named[ExecutionStatus]{
	{CL_COMPLETE, "CL_COMPLETE"},
	{CL_RUNNING, "CL_RUNNING"},
	{CL_SUBMITTED, "CL_SUBMITTED"},
	{CL_QUEUED, "CL_QUEUED"},
}

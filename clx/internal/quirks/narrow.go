package quirks

import "github.com/opencl/opencl/abi"

// Narrow reports whether some driver answers that query in 4 bytes where the specification says 8. The size of
// the answer gives the fault away, so the driver need not be known.
func Narrow(query uint32) bool {
	return query == abi.CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES || // PoCL 3.1 and 7.1
		query == abi.CL_QUEUE_DEVICE_DEFAULT || query == abi.CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE || // NVIDIA 580
		query == abi.CL_PROGRAM_NUM_KERNELS // Clover of Mesa 22.3
}

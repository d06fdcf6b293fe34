// Stores LOAD(i), whose inputs are the parameters INPUTS. A work-item loads all its elements before it stores
// any, because dst can be one of the inputs.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void map(global OUT *dst, ulong n INPUTS) {
	const ulong first = (ulong)get_group_id(0) * (GROUP * ITEMS) + get_local_id(0);
	OUT results[ITEMS];
	_Pragma("unroll") for (uint k = 0; k < ITEMS; k++)
		if (first + k * GROUP < n) results[k] = LOAD(first + k * GROUP);
	_Pragma("unroll") for (uint k = 0; k < ITEMS; k++)
		if (first + k * GROUP < n) dst[first + k * GROUP] = results[k];
}

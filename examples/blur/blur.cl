// blur averages each pixel with its neighbours along one axis, which (dx, dy) points along.
// The weights fall linearly to the radius. It counts in integers, so every device gives the same bytes.
kernel void blur(global uchar4 *dst, global const uchar4 *src, int width, int height, int radius, int dx, int dy)
{
	int x = get_global_id(0), y = get_global_id(1);
	uint4 sum = 0;
	for (int i = -radius; i <= radius; i++) {
		size_t at = (size_t)clamp(y + i * dy, 0, height - 1) * width + clamp(x + i * dx, 0, width - 1);
		sum += convert_uint4(src[at]) * (radius + 1 - abs(i));
	}
	uint total = (radius + 1) * (radius + 1);
	dst[(size_t)y * width + x] = convert_uchar4((sum + total / 2) / total);
}

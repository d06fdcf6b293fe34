typedef sampler_t picker;

kernel void copy(read_only image2d_t from, write_only image2d_t to, sampler_t s)
{
	write_imagef(to, (int2)(0, 0), read_imagef(from, s, (int2)(1, 0)));
}

kernel void pick(global float4 *out, image2d_t from, sampler_t p) { out[0] = read_imagef(from, p, (int2)(1, 0)); }

kernel void by_typedef(picker p) {}

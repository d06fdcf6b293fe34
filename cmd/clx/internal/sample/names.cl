#define FILL(T) kernel void fill_##T(global T *out, T value) { out[0] = value; }
FILL(int)
FILL(uint)

kernel void release(global int *range, int func, int queue, int queue_, int clx, int int32)
{
	range[0] = func + 10 * queue + 100 * queue_ + 1000 * clx + 10000 * int32;
}

kernel void set_one(global int *out) { out[0] = 1; }
kernel void setOne(global int *out) { out[0] = -1; }
kernel void _2d(void) {}

#include <types.h>
#ifdef NEVER
#include "absent.h"
#endif

// A comment with `backquotes`, and an é.
kernel void scalars(global long *out, char a, unsigned char b, short c, ushort d, const int e, unsigned f, long g, ulong h, float i)
{
	out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e, out[5] = f, out[6] = g, out[7] = h, out[8] = i;
}

kernel void saxpy(global float *restrict y, global const float *x, float a)
{
	y[get_global_id(0)] += a * x[get_global_id(0)];
}

kernel void aliases(global float4 *out, float3 v, real r, pair p, enum direction d, constant real *c, local real *tmp, metres m)
{
	tmp[0] = c[1];
	out[0] = (float4)(v.z * r, p.y * SCALE, TWICE(d) * tmp[0], m);
}

kernel void structs(global struct body *bodies, struct body b, constant grid *g)
{
	b.pos.z += g->cells[2].high + g->m[1][0];
	bodies[1] = b;
}

kernel void large(global int *out, table t) { out[0] = t.values[299]; }

kernel void untyped(global void *bytes, global volatile half *h) { *(global uchar *)bytes = *(global volatile ushort *)h >> 8; }

#ifdef BREAK_SOURCE
constant int broken = undeclared;
#endif

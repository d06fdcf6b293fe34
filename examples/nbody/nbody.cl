// struct Body is declared from its Go type. SOFTENING is added to squared distances.

// Returns the acceleration in xy and the potential in z at a place. Each work-group copies the bodies to local
// memory a tile at a time, so that it reads each from global memory once.
float3 field(float2 at, global const struct Body *bodies, int n, local struct Body *tile) {
	const int t = get_local_id(0), size = get_local_size(0);
	float3 sum = 0;
	for (int first = 0; first < n; first += size) {
		if (first + t < n) tile[t] = bodies[first + t];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int j = 0; j < min(size, n - first); j++) {
			const float2 d = tile[j].Position - at;
			const float inverse = 1 / sqrt(d.x * d.x + d.y * d.y + SOFTENING), depth = tile[j].Mass * inverse;
			sum += (float3)(d * depth * inverse * inverse, -depth);
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	return sum;
}

// One step of the leapfrog method, in which velocities run half a step behind positions. energy gets each body's
// share of the energy before the step.
kernel void advance(global struct Body *next, global float *energy, global const struct Body *bodies, int n, float dt,
		local struct Body *tile) {
	const int i = get_global_id(0);
	struct Body b = bodies[min(i, n - 1)]; // work-items past the end must still help with the tiles
	const float3 f = field(b.Position, bodies, n, tile);
	const float2 v = b.Velocity + f.xy * (dt / 2);
	const float own = b.Mass / sqrt(SOFTENING);
	b.Velocity += f.xy * dt;
	b.Position += b.Velocity * dt;
	if (i < n) {
		next[i] = b;
		energy[i] = b.Mass * (v.x * v.x + v.y * v.y + f.z + own) / 2;
	}
}

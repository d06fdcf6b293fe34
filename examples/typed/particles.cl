typedef struct {
	float2 position;
	float2 velocity;
	float mass;
} particle;

kernel void advance(global particle *particles, float2 gravity, float seconds)
{
	global particle *p = &particles[get_global_id(0)];
	p->velocity += gravity * seconds;
	p->position += p->velocity * seconds;
}

// Each work-group adds up the momentum of its particles.
kernel void momentum(global float2 *sums, global const particle *particles, local float2 *scratch)
{
	size_t me = get_local_id(0);
	particle p = particles[get_global_id(0)];
	scratch[me] = p.mass * p.velocity;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (me == 0) {
		float2 sum = 0;
		for (size_t i = 0; i < get_local_size(0); i++)
			sum += scratch[i];
		sums[get_group_id(0)] = sum;
	}
}

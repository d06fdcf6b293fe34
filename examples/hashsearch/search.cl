constant uint initial[8] = {INITIAL_STATE};
constant uint K[64] = {ROUND_CONSTANTS};

#define ROTR(x, n) rotate(x, 32u - n)

// Returns the low 16 bits of n as four hexadecimal digits, the first in the top byte.
uint hex(uint n) {
	uint word = 0;
	for (int shift = 12; shift >= 0; shift -= 4) {
		const uint digit = n >> shift & 15;
		word = word << 8 | (digit + (digit < 10 ? '0' : 'a' - 10));
	}
	return word;
}

// Returns the first 64 bits of the SHA-256 of a padded block, with the nonce for its first 16 bytes.
ulong hash(ulong nonce, constant uint *block) {
	uint w[16], s[8];
#pragma unroll
	for (int i = 0; i < 16; i++) w[i] = i < 4 ? hex(nonce >> (48 - 16 * i)) : block[i];
#pragma unroll
	for (int i = 0; i < 8; i++) s[i] = initial[i];
#pragma unroll
	for (int i = 0; i < 64; i++) {
		if (i >= 16) {
			const uint x = w[(i + 1) & 15], y = w[(i + 14) & 15];
			w[i & 15] += (ROTR(x, 7) ^ ROTR(x, 18) ^ x >> 3) + w[(i + 9) & 15] + (ROTR(y, 17) ^ ROTR(y, 19) ^ y >> 10);
		}
		const uint a = s[0], e = s[4];
		const uint t = s[7] + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + ((e & s[5]) ^ (~e & s[6])) + K[i] + w[i & 15];
		s[0] = t + (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + ((a & s[1]) ^ (a & s[2]) ^ (s[1] & s[2]));
		s[7] = s[6], s[6] = s[5], s[5] = e, s[4] = s[3] + t, s[3] = s[2], s[2] = s[1], s[1] = a;
	}
	return (ulong)(s[0] + initial[0]) << 32 | (s[1] + initial[1]);
}

// Each work-item tries rounds nonces, and stores the distance from first of its lowest hit, or UINT_MAX.
kernel void search(global uint *hits, constant uint *block, ulong first, uint rounds, ulong most) {
	const uint id = get_global_id(0);
	uint hit = UINT_MAX;
	for (uint n = id * rounds; n < (id + 1) * rounds; n++)
		if (hash(first + n, block) <= most) hit = min(hit, n);
	hits[id] = hit;
}

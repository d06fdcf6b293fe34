// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011).
// The low half of each argument is the earlier word.
void philox(ulong key, ulong counter_low, ulong counter_high, uint *out) {
	uint a = counter_low, b = counter_low >> 32, c = counter_high, d = counter_high >> 32;
	uint k0 = key, k1 = key >> 32;
	_Pragma("unroll") for (uint r = 0; r < 10; r++) {
		const ulong p = (ulong)a * 0xD2511F53u, q = (ulong)c * 0xCD9E8D57u;
		a = (uint)(q >> 32) ^ b ^ k0;
		b = q;
		c = (uint)(p >> 32) ^ d ^ k1;
		d = p;
		k0 += 0x9E3779B9u;
		k1 += 0xBB67AE85u;
	}
	out[0] = a, out[1] = b, out[2] = c, out[3] = d;
}

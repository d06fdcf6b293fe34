#pragma once

#ifndef REAL
#define REAL float
#endif
typedef REAL real;
typedef float metres;
typedef uint2 pair;
enum direction { BACK = -1, FORTH = 1 };

struct body {
	char tag;
	long step_id;
	real mass;
	float3 pos;
};

typedef struct {
	struct { ushort low, high; } cells[3];
	float m[2][2];
} grid;

typedef struct { int values[300]; } table;

#ifdef BREAK_HEADER
#error "asked for"
#endif

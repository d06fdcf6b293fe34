//go:build cgo

#include "_cgo_export.h"

word entry[ENTRIES];

int loop_set_arg(long n, word kernel)
{
	int status = 0;
	for (uint32_t i = 0; n--; i++)
		status |= set_arg_p(kernel, 3, sizeof i, &i);
	return status;
}

int loop_device_info(long n, word device, uint32_t key)
{
	int status = 0;
	for (uint32_t value; n--;)
		status |= device_info_p(device, key, sizeof value, &value);
	return status;
}

int loop_launch(long n, word queue, word kernel, word x, word y, int wait)
{
	int status = 0;
	for (uint32_t i = 0; n--; i++) {
		word swap = x, event;
		x = y, y = swap;
		float a = i;
		size_t global = 1;
		status |= set_arg_p(kernel, 0, sizeof y, &y);
		status |= set_arg_p(kernel, 1, sizeof x, &x);
		status |= set_arg_p(kernel, 2, sizeof a, &a);
		status |= set_arg_p(kernel, 3, sizeof i, &i);
		status |= launch_p(queue, kernel, &global, wait ? &event : NULL);
		if (wait && !status) {
			status |= ((int (*)(uint32_t, word *))entry[WAIT])(1, &event);
			status |= on_handle(RELEASE_EVENT, event);
		}
	}
	return status;
}

int loop_transfer(long n, int way, word queue, word mem, size_t size, void *host)
{
	int status = 0;
	while (n--)
		status |= transfer_p(way, queue, mem, size, host);
	return status;
}

int call_back(word event, word data)
{
	return ((int (*)(word, int, void (*)(word, int, word), word))entry[SET_CALLBACK])(event, 0, eventEnded, data);
}

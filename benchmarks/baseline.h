// The C side of the baselines. Handles and addresses are plain words, so no OpenCL header is needed.
#include <stddef.h>
#include <stdint.h>

typedef uintptr_t word;

enum { SET_ARG, DEVICE_INFO, LAUNCH, WRITE, READ, FINISH, FLUSH, WAIT, RELEASE_EVENT, SET_CALLBACK, ENTRIES };
extern word entry[ENTRIES];

// One OpenCL call each, taking integers only: cgo at its best.
static inline int set_arg(word kernel, uint32_t index, size_t size, word value)
{
	return ((int (*)(word, uint32_t, size_t, word))entry[SET_ARG])(kernel, index, size, value);
}

static inline int device_info(word device, uint32_t key, size_t size, word value)
{
	return ((int (*)(word, uint32_t, size_t, word, word))entry[DEVICE_INFO])(device, key, size, value, 0);
}

static inline int launch(word queue, word kernel, word global, word event)
{
	return ((int (*)(word, word, uint32_t, word, word, word, uint32_t, word, word))entry[LAUNCH])(queue, kernel, 1, 0, global, 0, 0, 0, event);
}

static inline int transfer(int way, word queue, word mem, size_t size, word host)
{
	return ((int (*)(word, word, uint32_t, size_t, size_t, word, uint32_t, word, word))entry[way])(queue, mem, 1, 0, size, host, 0, 0, 0);
}

static inline int on_handle(int which, word handle) { return ((int (*)(word))entry[which])(handle); }

// The same, taking pointers, as bindings usually declare them.
static inline int set_arg_p(word kernel, uint32_t index, size_t size, void *value) { return set_arg(kernel, index, size, (word)value); }
static inline int device_info_p(word device, uint32_t key, size_t size, void *value) { return device_info(device, key, size, (word)value); }
static inline int launch_p(word queue, word kernel, size_t *global, word *event) { return launch(queue, kernel, (word)global, (word)event); }
static inline int transfer_p(int way, word queue, word mem, size_t size, void *host) { return transfer(way, queue, mem, size, (word)host); }

// Whole loops in C. Each returns the statuses ORed together.
int loop_set_arg(long n, word kernel);
int loop_device_info(long n, word device, uint32_t key);
int loop_launch(long n, word queue, word kernel, word x, word y, int wait);
int loop_transfer(long n, int way, word queue, word mem, size_t size, void *host);

// call_back has the exported Go func receive data when the event completes.
int call_back(word event, word data);

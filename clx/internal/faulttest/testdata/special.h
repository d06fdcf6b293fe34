// The functions of front.c that need more than counting.

static int fake(word handle) { return handle > 0 && handle <= FAKES; }

static word platform_ids(struct function *f, word *a) {
	if (!knob[PLATFORMS]) return forward(f, a);
	word ids[32] = {NO_DEVICES, MUTE, NO_LIST, MUTE_DEVICE};
	unsigned real = 0;
	if (knob[PLATFORMS] != ONLY_FAKES) forward(f, (word[14]){32 - FAKES, (word)(ids + FAKES), (word)&real});
	for (unsigned i = 0; i < (unsigned)a[0] && i < FAKES + real; i++) ((word *)a[1])[i] = ids[i];
	if (a[2]) *(unsigned *)a[2] = FAKES + real;
	return 0;
}

static word platform_info(struct function *f, word *a) {
	static const char text[] = "OpenCL 1.2 fake";
	if (!fake(a[0])) return forward(f, a);
	if (a[0] == MUTE) return INJECTED;
	if (a[3]) memcpy((void *)a[3], text, sizeof text);
	if (a[4]) *(word *)a[4] = sizeof text;
	return 0;
}

static word device_ids(struct function *f, word *a) {
	if (!fake(a[0])) return forward(f, a);
	if (a[0] != MUTE_DEVICE) return a[0] == NO_DEVICES ? -1 : INJECTED;
	if (a[3]) *(word *)a[3] = MUTE_DEVICE;
	if (a[4]) *(unsigned *)a[4] = 1;
	return 0;
}

static word device_info(struct function *f, word *a) {
	if (fake(a[0])) return INJECTED;
	word status = forward(f, a);
	if (status || !knob[GPU] || !a[3]) return status;
	if ((unsigned)a[1] == 0x1000) *(word *)a[3] = 4; // CL_DEVICE_TYPE
	if ((unsigned)a[1] == 0x1035) *(int *)a[3] = 0;  // CL_DEVICE_HOST_UNIFIED_MEMORY
	return 0;
}

// listed counts the handles that a function leaves in the array at a[at], and their number at the next argument.
static word listed(struct function *f, word *a, int at) {
	unsigned n = 0;
	if (!a[at + 1]) a[at + 1] = (word)&n;
	word status = forward(f, a);
	if (!status && a[at]) LOCKED(for (unsigned i = 0; i < *(unsigned *)a[at + 1]; i++) retain(((word *)a[at])[i]));
	return status;
}
static word create_kernels(struct function *f, word *a) { return listed(f, a, 2); }
static word create_devices(struct function *f, word *a) { return listed(f, a, 3); }

static void (*context_notify)(const char *, const void *, size_t, word);
static word context_data;

static word create_context(struct function *f, word *a) {
	LOCKED((context_notify = (void *)a[3], context_data = a[4]));
	return forward(f, a);
}

static void *report(void *unused) {
	context_notify("the fan fell off", NULL, 0, context_data);
	return NULL;
}

// frontReport reports an error of the latest context, from a thread of its own.
void frontReport(void) {
	pthread_t thread;
	if (!pthread_create(&thread, NULL, report, NULL)) pthread_join(thread, NULL);
}

static word create_buffer(struct function *f, word *a) {
	word bytes = a[1] & 16 ? 0 : a[2], h = 0; // CL_MEM_ALLOC_HOST_PTR takes none of the device's
	int now = !knob[LAZY] || a[3], fits;
	LOCKED(if ((fits = !now || room(bytes)) && now) used += bytes);
	if (!fits) return refuse(f, a, NO_MEMORY);
	h = forward(f, a);
	pthread_mutex_lock(&lock);
	if (h) table[entries++] = (struct entry){h, .bytes = bytes, .placed = now};
	else if (now) used -= bytes;
	pthread_mutex_unlock(&lock);
	return h;
}

// With REUSE, the first program to be built from source stands in for all later ones.
static word latest_program, built_program;
static struct function retain_program = {"clRetainProgram"};

static word create_program(struct function *f, word *a) {
	if (!knob[REUSE]) return forward(f, a);
	if (!built_program) return latest_program = forward(f, a);
	*(int *)a[f->errcode] = forward(&retain_program, (word[14]){built_program});
	return built_program;
}

static word build(struct function *f, word *a) {
	if (!knob[REUSE] || a[0] != latest_program) return forward(f, a);
	word status = built_program ? 0 : forward(f, a);
	if (!status && !built_program) forward(&retain_program, a), built_program = a[0];
	return status;
}

static word set_arg(struct function *f, word *a) {
	struct entry *e;
	if (a[2] == sizeof(word) && a[3]) LOCKED(if ((e = find(*(word *)a[3]))) e->kernel = a[0]);
	return forward(f, a);
}

static word launch(struct function *f, word *a) {
	int fits = 1;
	LOCKED(for (int i = 0; i < entries; i++) if (table[i].kernel == a[1] && (fits &= place(&table[i]))) table[i].kernel = 0);
	return fits ? forward(f, a) : NO_MEMORY;
}

static word doom_of(word event) {
	struct entry *e;
	word doom;
	LOCKED(doom = (e = find(event)) ? e->doom : 0);
	return doom;
}

static word event_info(struct function *f, word *a) {
	word status = forward(f, a);
	int *value = (int *)a[3];
	if (status || (unsigned)a[1] != 0x11D3 || !value || *value) return status; // CL_EVENT_COMMAND_EXECUTION_STATUS
	if (knob[STALL]) *value = 1;                                                // CL_RUNNING
	else if (doom_of(a[0]) & QUERY_TELLS) *value = EVENT_FAILED;
	return 0;
}

static word wait_for(struct function *f, word *a) {
	word status = forward(f, a);
	for (unsigned i = 0; i < (unsigned)a[0]; i++)
		if (doom_of(((word *)a[1])[i]) & WAIT_TELLS) return WAIT_FAILED;
	return status;
}

// A callback hears of a failure if there was none, and of none if there was one.
struct lie { void (*notify)(word, int, word); word data; int status; };

static void tell_lie(word event, int status, struct lie *lie) {
	lie->notify(event, lie->status, lie->data);
	free(lie);
}

static word event_callback(struct function *f, word *a) {
	if (knob[CALLBACKS] == NEVER) return 0;
	if (knob[CALLBACKS] == REFUSE) return -59;
	if (knob[CALLBACKS] == WRONG_STATUS) {
		struct lie *lie = malloc(sizeof *lie);
		*lie = (struct lie){(void *)a[2], a[3], doom_of(a[0]) ? 0 : EVENT_FAILED};
		a[2] = (word)tell_lie, a[3] = (word)lie;
	}
	return forward(f, a);
}

static word svm_free(struct function *f, word *a) {
	LOCKED(release(a[1]));
	return forward(f, a), 0;
}

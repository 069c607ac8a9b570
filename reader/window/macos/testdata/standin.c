// A stand-in for the parts of macOS that package macos binds. It follows Apple's
// documented rules of ownership, and notes each breach of them as a fault. It
// never frees, so that a use after release is noticed and does not crash.
//
// A test describes apps as "models" through the standin_ functions. Each Copy
// call then gives new objects, which are counted until they are released.
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <uchar.h>
#include <unistd.h>

enum kind { STRING = 1, NUMBER, BOOLEAN, ARRAY, DICTIONARY, ELEMENT, PAIR, ANY = 0 };
enum { POINT = 1, SIZE = 2, FAILURE = 5 }; // the kinds of PAIR
enum { ILLEGAL_ARGUMENT = -25201, CANNOT_COMPLETE = -25204, UNSUPPORTED = -25205, API_DISABLED = -25211 };

typedef struct object object;

// An entry is an attribute of an element, or a key of a dictionary.
typedef struct entry {
	object *name, *value;
	atomic_int asked;
	struct entry *next;
} entry;

struct object {
	enum kind kind;
	bool model; // it lasts for good
	atomic_long refs;

	long length; // of units or items
	char16_t *units;
	object **items;
	entry *entries;
	double x, y; // a NUMBER or a BOOLEAN has only x
	int pair;

	object *target; // the model of an ELEMENT
	int32_t pid;
	float timeout;
};

typedef struct process {
	int32_t pid;
	char *path; // NULL once it has ended
	object *root;
	bool hung;
	struct process *next;
} process;

static atomic_long live;
static _Atomic(const char *) fault;
static process *processes;
static object *window_lists[2]; // all, and on screen
static bool trusted = true, secure_input;
static atomic_bool focus_hung;
static object system_wide = {.kind = ELEMENT, .model = true};

static object *create(enum kind kind) {
	object *o = calloc(1, sizeof *o);
	o->kind = kind;
	o->refs = 1;
	live++;
	return o;
}

static object *model(object *o) { o->model = true; live--; return o; }

static object *check(object *o, enum kind kind) {
	static object nothing = {.model = true};
	if (!o) fault = "use of NULL";
	else if (!o->model && o->refs <= 0) fault = "use after release";
	else if (kind != ANY && o->kind != kind) fault = "wrong type";
	else return o;
	return &nothing;
}

static void append(object *array, object *item) {
	array->items = realloc(array->items, (array->length + 1) * sizeof item);
	array->items[array->length++] = item;
}

static object *copy(object *m);

static object *slice(object *array, long from, long n) {
	object *o = create(ARRAY);
	for (long i = from; i < array->length && i - from < n; i++) append(o, copy(array->items[i]));
	return o;
}

static object *copy(object *m) {
	if (m->kind == ARRAY) return slice(m, 0, m->length);
	object *o = create(m->kind);
	o->length = m->length, o->units = m->units, o->entries = m->entries;
	o->x = m->x, o->y = m->y, o->pair = m->pair, o->target = m, o->pid = m->pid;
	return o;
}

static entry *find(object *o, object *name) {
	name = check(name, STRING);
	for (entry *e = o->entries; e; e = e->next)
		if (e->name->length == name->length && !memcmp(e->name->units, name->units, 2 * name->length)) return e;
	return NULL;
}

static process *running(int32_t pid) {
	for (process *p = processes; p; p = p->next)
		if (p->pid == pid && p->path) return p;
	return NULL;
}

// Core Foundation.

#define CONSTANT_TEXT(name, text) \
	object *name = &(object){.kind = STRING, .model = true, .length = sizeof text / 2 - 1, .units = text}

object *kCFBooleanTrue = &(object){.kind = BOOLEAN, .model = true, .x = 1};
object *kCFBooleanFalse = &(object){.kind = BOOLEAN, .model = true};
char kCFTypeArrayCallBacks[40];

uintptr_t CFStringGetTypeID(void) { return STRING; }
uintptr_t CFNumberGetTypeID(void) { return NUMBER; }
uintptr_t CFBooleanGetTypeID(void) { return BOOLEAN; }
uintptr_t CFArrayGetTypeID(void) { return ARRAY; }
uintptr_t CFDictionaryGetTypeID(void) { return DICTIONARY; }
uintptr_t CFGetTypeID(object *o) { return check(o, ANY)->kind; }
object *CFRetain(object *o) { check(o, ANY)->refs++; return o; }

void CFRelease(object *o) {
	o = check(o, ANY);
	if (o->model || --o->refs > 0) return;
	live--;
	for (long i = 0; o->kind == ARRAY && i < o->length; i++) CFRelease(o->items[i]);
}

object *CFStringCreateWithCString(object *allocator, const unsigned char *s, uint32_t encoding) {
	if (allocator || encoding != 0x08000100) fault = "not UTF-8 with the default allocator";
	object *o = create(STRING);
	o->units = calloc(strlen((const char *)s) + 1, 2);
	while (*s) {
		int more = (*s >= 0xC0) + (*s >= 0xE0) + (*s >= 0xF0);
		uint32_t c = *s++ & (more ? 0x3F >> more : 0x7F);
		while (more--) c = c << 6 | (*s++ & 0x3F);
		if (c > 0xFFFF) o->units[o->length++] = 0xD7C0 + (c >> 10), c = 0xDC00 + (c & 0x3FF);
		o->units[o->length++] = c;
	}
	return o;
}

long CFStringGetLength(object *s) { return check(s, STRING)->length; }

typedef struct { long location, length; } CFRange;

void CFStringGetCharacters(object *s, CFRange r, char16_t *out) {
	if (r.location + r.length > check(s, STRING)->length) fault = "range outside a string";
	else memcpy(out, s->units + r.location, 2 * r.length);
}

object *CFArrayCreate(object *allocator, object **values, long n, void *callbacks) {
	if (allocator || callbacks != kCFTypeArrayCallBacks) fault = "an array that does not retain";
	object *o = create(ARRAY);
	for (long i = 0; i < n; i++) append(o, CFRetain(values[i]));
	return o;
}

long CFArrayGetCount(object *a) { return check(a, ARRAY)->length; }

object *CFArrayGetValueAtIndex(object *a, long i) {
	if (0 <= i && i < check(a, ARRAY)->length) return a->items[i];
	fault = "index outside an array";
	return NULL;
}

object *CFDictionaryGetValue(object *d, object *key) {
	entry *e = find(check(d, DICTIONARY), key);
	return e ? e->value : NULL;
}

bool CFNumberGetValue(object *n, long kind, double *out) { *out = check(n, NUMBER)->x; return kind == 13; }
bool CFBooleanGetValue(object *b) { return check(b, BOOLEAN)->x; }

// Accessibility.

uintptr_t AXUIElementGetTypeID(void) { return ELEMENT; }
uintptr_t AXValueGetTypeID(void) { return PAIR; }
bool AXIsProcessTrusted(void) { return trusted; }
int32_t AXUIElementGetPid(object *e, int32_t *pid) { *pid = check(e, ELEMENT)->pid; return 0; }
object *AXUIElementCreateSystemWide(void) { return copy(&system_wide); }

int32_t AXUIElementSetMessagingTimeout(object *e, float seconds) {
	if (check(e, ELEMENT)->target == &system_wide) fault = "a timeout for the whole process";
	check(e, ELEMENT)->timeout = seconds;
	return 0;
}

bool AXValueGetValue(object *v, uint32_t kind, double *out) {
	if (check(v, PAIR)->pair != (int)kind) return false;
	out[0] = v->x, out[1] = v->y;
	return true;
}

object *AXUIElementCreateApplication(int32_t pid) {
	process *p = running(pid);
	return p ? copy(p->root) : create(ELEMENT);
}

// reach sends a message to an element's app.
static int32_t reach(object *e) {
	e = check(e, ELEMENT);
	if (e->target == &system_wide) {
		while (focus_hung) usleep(1000);
		return trusted ? 0 : API_DISABLED;
	}
	if (e->timeout <= 0) fault = "a call without a timeout";
	if (!trusted) return API_DISABLED;
	process *p = running(e->pid);
	if (p && p->hung) usleep(e->timeout * 1e6);
	return p && !p->hung ? 0 : CANNOT_COMPLETE;
}

// look finds the model of an attribute's value.
static int32_t look(object *e, object *name, object **value) {
	int32_t error = reach(e);
	if (error) return error;
	entry *found = find(e->target, name);
	if (!found) return UNSUPPORTED;
	found->asked++;
	*value = found->value;
	return found->value->pair == FAILURE ? found->value->x : 0;
}

int32_t AXUIElementCopyAttributeValue(object *e, object *name, object **out) {
	object *value;
	int32_t error = look(e, name, &value);
	if (!error) *out = copy(value);
	return error;
}

int32_t AXUIElementCopyMultipleAttributeValues(object *e, object *names, uint32_t options, object **out) {
	int32_t error = options ? ILLEGAL_ARGUMENT : reach(e);
	if (error) return error;
	*out = create(ARRAY);
	for (long i = 0; i < CFArrayGetCount(names); i++) {
		object *value;
		if (AXUIElementCopyAttributeValue(e, names->items[i], &value)) value = create(PAIR), value->pair = FAILURE;
		append(*out, value);
	}
	return 0;
}

int32_t AXUIElementGetAttributeValueCount(object *e, object *name, long *n) {
	object *value;
	int32_t error = look(e, name, &value);
	if (error || value->kind != ARRAY) return error ? error : ILLEGAL_ARGUMENT;
	*n = value->length;
	return 0;
}

int32_t AXUIElementCopyAttributeValues(object *e, object *name, long index, long n, object **out) {
	object *value;
	int32_t error = look(e, name, &value);
	if (error || value->kind != ARRAY || index < 0 || index >= value->length) return error ? error : ILLEGAL_ARGUMENT;
	*out = slice(value, index, n);
	return 0;
}

// The model keeps these as if they were attributes.
CONSTANT_TEXT(actions_key, u"actions");
CONSTANT_TEXT(actual_key, u"actual"); // the process that draws an element, if not its app
CONSTANT_TEXT(settable_key, u"settable");
CONSTANT_TEXT(window_key, u"window");
CONSTANT_TEXT(written_key, u"written");

int32_t AXUIElementCopyActionNames(object *e, object **out) { return AXUIElementCopyAttributeValue(e, actions_key, out); }

int32_t AXUIElementIsAttributeSettable(object *e, object *name, uint8_t *out) {
	object *value;
	int32_t error = look(e, settable_key, &value);
	if (!error) *out = check(name, STRING) && value->x;
	return error;
}

int32_t _AXUIElementGetActualPid(object *e, int32_t *pid) {
	entry *actual = find(check(e, ELEMENT), actual_key);
	if (actual && actual->value->pair == FAILURE) return actual->value->x;
	*pid = actual ? actual->value->x : e->pid;
	return 0;
}

#ifndef WITHOUT_PRIVATE
int32_t _AXUIElementGetWindow(object *e, uint32_t *id) {
	object *value;
	int32_t error = look(e, window_key, &value);
	if (!error) *id = value->x;
	return error;
}
#endif

// A write only adds its name and value to the element's array of writes. Reading
// the attribute back does not show it, as in an app that acts on it later.
int32_t AXUIElementSetAttributeValue(object *e, object *name, object *value) {
	object *written;
	int32_t error = look(e, written_key, &written);
	if (error == UNSUPPORTED) fault = "a write that the test did not expect";
	if (error) return error;
	append(written, check(name, STRING)), append(written, check(value, BOOLEAN));
	return find(e->target, name) ? 0 : UNSUPPORTED;
}

// The window server, secure input and processes.

CONSTANT_TEXT(kCGWindowOwnerPID, u"kCGWindowOwnerPID");
CONSTANT_TEXT(kCGWindowLayer, u"kCGWindowLayer");

object *CGWindowListCopyWindowInfo(uint32_t options, uint32_t relative_to) {
	object *list = window_lists[options & 1];
	return list && !relative_to ? copy(list) : NULL;
}

bool IsSecureEventInputEnabled(void) { return secure_input; }

int32_t proc_pidpath(int32_t pid, char *out, uint32_t size) {
	process *p = running(pid);
	return p && strlen(p->path) < size ? (int32_t)strlen(strcpy(out, p->path)) : 0;
}

// What a test calls.

long standin_live(void) { return live; }
const char *standin_take_fault(void) { return atomic_exchange(&fault, NULL); }
void standin_set_trusted(bool on) { trusted = on; }
void standin_set_secure_input(bool on) { secure_input = on; }
void standin_set_window_lists(object *all, object *on_screen) { window_lists[0] = all, window_lists[1] = on_screen; }
void standin_set_hung(int32_t pid, bool hung) { running(pid)->hung = hung; }
void standin_set_focus_hung(bool hung) { focus_hung = hung; }
object *standin_system_wide(void) { return &system_wide; }
void standin_end(int32_t pid) { running(pid)->path = NULL; }
void standin_append(object *array, object *item) { append(array, item); }
object *standin_text(const char *s) { return model(CFStringCreateWithCString(NULL, (const unsigned char *)s, 0x08000100)); }
int standin_asked(object *o, const char *name) { return find(o, standin_text(name))->asked; }

object *standin_model(int kind, int32_t pid, int pair, double x, double y) {
	object *o = model(create(kind));
	o->pid = pid, o->pair = pair, o->x = x, o->y = y;
	return o;
}

void standin_put(object *o, const char *name, object *value) {
	entry *e = calloc(1, sizeof *e);
	e->name = standin_text(name), e->value = value, e->next = o->entries;
	o->entries = e;
}

void standin_start(int32_t pid, const char *path, object *root) {
	process *p = calloc(1, sizeof *p);
	p->pid = pid, p->path = strdup(path), p->root = root, p->next = processes;
	processes = p;
}

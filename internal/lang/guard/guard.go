// Package guard mends the faults in grammars' hand-written scanners that could
// end the process.
//
// A scanner keeps nothing between tokens but the state that it saves, so a limit
// on that state also limits its stacks. Past the limit the state is forgotten,
// as scanners do themselves when it fills their buffer, and the text then parses
// with errors.
package guard

/*
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// TSLanguage, as version 14 of tree-sitter's parser.h lays it out.
typedef struct {
	uint32_t version, counts[8];
	uint16_t max_alias_sequence_length;
	const void *tables[15];
	uint16_t keyword_capture_token;
	const void *scanner_tables[2];
	void *(*create)(void);
	void (*destroy)(void *);
	const void *scan;
	unsigned (*serialize)(void *, char *);
	const void *deserialize, *primary_state_ids;
} language;

enum { layout_version = 14, max_state = 255, slot_count = 4, scratch_size = 2048, state_size = 64 };

static unsigned (*originals[slot_count])(void *, char *);

static unsigned save(int slot, void *scanner, char *buffer) {
	char scratch[scratch_size]; // twice what a scanner is promised
	unsigned size = originals[slot](scanner, scratch);
	if (size > max_state) {
		return 0;
	}
	memcpy(buffer, scratch, size);
	return size;
}

// C has no closures, so each grammar needs a function of its own.
#define SAVER(slot) static unsigned save##slot(void *scanner, char *buffer) { return save(slot, scanner, buffer); }
SAVER(0) SAVER(1) SAVER(2) SAVER(3)

static void bound_state(language *l, int slot) {
	unsigned (*savers[slot_count])(void *, char *) = {save0, save1, save2, save3};
	originals[slot] = l->serialize;
	l->serialize = savers[slot];
}

static void *allocate(void) { return calloc(1, state_size); }
static void allocate_state(language *l) { l->create = allocate; }
*/
import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

var slots atomic.Int32

// BoundState returns a grammar whose scanner keeps at most 255 bytes of state.
// That is more than code nests, and no count or length in it can pass a byte.
func BoundState(grammar func() *sitter.Language) func() *sitter.Language {
	slot := slots.Add(1) - 1
	if slot >= C.slot_count {
		panic("guard: add a SAVER for the new grammar")
	}
	return mended(grammar, func(l *C.language) { C.bound_state(l, C.int(slot)) })
}

// AllocateState returns a grammar whose scanner starts with 64 zero bytes, for
// one that allocates too few.
func AllocateState(grammar func() *sitter.Language) func() *sitter.Language {
	return mended(grammar, func(l *C.language) { C.allocate_state(l) })
}

// mended changes a copy of a grammar on first use. The copy shares its tables, and is never freed.
func mended(grammar func() *sitter.Language, mend func(*C.language)) func() *sitter.Language {
	return sync.OnceValue(func() *sitter.Language {
		original := *(**C.language)(unsafe.Pointer(grammar())) // the binding's Language is only this pointer
		if original.version != C.layout_version {
			panic("guard: the grammar has another layout")
		}
		l := (*C.language)(C.malloc(C.sizeof_language))
		*l = *original
		mend(l)
		return sitter.NewLanguage(unsafe.Pointer(l))
	})
}

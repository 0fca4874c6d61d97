package syntax

/*
#include <stdbool.h>
#include <stdint.h>

// The part of tree-sitter's api.h that is used here. The binding links the
// library in, but keeps its header to itself.
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { uint32_t start_byte, old_end_byte, new_end_byte; TSPoint start, old_end, new_end; } TSInputEdit;
void ts_tree_edit(void *, const TSInputEdit *);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
TSPoint ts_node_start_point(TSNode);
TSPoint ts_node_end_point(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_missing(TSNode);

enum { flag_named = 1, flag_missing = 2 };

// flat has the layout of the Go type record.
typedef struct {
	int32_t start, end, line, end_line, parent, after;
	uint16_t symbol;
	uint8_t field, flags;
} flat;

// flatten writes the nodes in preorder and returns their number, or 0 if the
// tree is deeper than max_depth or does not fit.
static int32_t flatten(TSNode root, flat *out, int32_t capacity, int32_t max_depth) {
	TSTreeCursor cursor = ts_tree_cursor_new(root);
	int32_t count = 0, parent = -1, depth = 0;
	while (count < capacity && depth <= max_depth) {
		TSNode node = ts_tree_cursor_current_node(&cursor);
		TSPoint from = ts_node_start_point(node), to = ts_node_end_point(node);
		int32_t at = count++;
		out[at] = (flat){
			.start = ts_node_start_byte(node),
			.end = ts_node_end_byte(node),
			.line = from.row + 1,
			.end_line = to.column == 0 && to.row > from.row ? to.row : to.row + 1,
			.parent = parent,
			.after = count,
			.symbol = ts_node_symbol(node),
			.field = ts_tree_cursor_current_field_id(&cursor),
			.flags = ts_node_is_named(node) * flag_named | ts_node_is_missing(node) * flag_missing,
		};
		if (ts_tree_cursor_goto_first_child(&cursor)) {
			parent = at;
			depth++;
			continue;
		}
		while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
			if (parent < 0 || !ts_tree_cursor_goto_parent(&cursor)) {
				ts_tree_cursor_delete(&cursor);
				return parent < 0 ? count : 0;
			}
			out[parent].after = count;
			parent = out[parent].parent;
			depth--;
		}
	}
	ts_tree_cursor_delete(&cursor);
	return 0;
}
*/
import "C"

import (
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

// record is one node of a tree in preorder.
type record struct {
	start, end    int32 // bytes
	line, endLine int32
	parent        int32 // -1 for the root
	after         int32 // the index just past the node's descendants
	symbol        uint16
	field, flags  uint8
}

// The two layouts must be of one size, or this does not compile.
var _ [C.sizeof_flat]byte = [unsafe.Sizeof(record{})]byte{}

const (
	flagNamed   = C.flag_named
	flagMissing = C.flag_missing
	flagFolded  = 4 // set in Go, on the block of a [fold]
	errorSymbol = 0xffff
)

// flatten copies a tree in one call into C, since a call for each node would
// cost as much as the parse. It returns nothing for a tree past maxDepth.
func flatten(root *sitter.Node) []record {
	node := *(*C.TSNode)(unsafe.Pointer(root)) // the binding's Node starts with the C one
	records := make([]record, C.ts_node_descendant_count(node))
	return records[:C.flatten(node, (*C.flat)(unsafe.Pointer(&records[0])), C.int32_t(len(records)), maxDepth)]
}

// applyEdit stands in for the binding's Tree.Edit, which passes the old end
// point for the new one.
func applyEdit(root *sitter.Node, e sitter.EditInput) {
	point := func(p sitter.Point) C.TSPoint { return C.TSPoint{C.uint32_t(p.Row), C.uint32_t(p.Column)} }
	C.ts_tree_edit((*C.TSNode)(unsafe.Pointer(root)).tree, &C.TSInputEdit{
		C.uint32_t(e.StartIndex), C.uint32_t(e.OldEndIndex), C.uint32_t(e.NewEndIndex),
		point(e.StartPoint), point(e.OldEndPoint), point(e.NewEndPoint),
	})
}

package stdio

// maxTop is far more than a message's id and method need, in bytes.
const maxTop = 4 << 10

// An outline measures JSON that is too large to parse, and keeps its top level. A
// message's id can come at its very end.
type outline struct {
	top []byte // the JSON, with each inner object and array left empty

	size, depth, deepest int
	inString, escaped    bool
}

func (o *outline) isWithinLimits() bool { return o.size <= maxBytes && o.deepest <= maxDepth }

func (o *outline) add(chunk []byte) {
	o.size += len(chunk)
	for _, b := range chunk {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case b == '"':
			o.inString = !o.inString
		case o.inString:
			o.escaped = b == '\\'
		case b == '{' || b == '[':
			o.depth++
			o.deepest = max(o.deepest, o.depth)
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.top) < maxTop {
			o.top = append(o.top, b)
		}
	}
}

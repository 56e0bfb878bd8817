package client

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/internal/jsonobj"
	"github.com/syl-tools/syl/lib/internal/redact"
	"github.com/syl-tools/syl/lib/wire"
)

// literalField is how a model says that it means the mask as a word. Every action takes it here, though only
// an op that can put secrets back declares it.
const literalField = "literal"

// NoteShown tells the Client of text that the model has from elsewhere, such as a resumed task's history.
func (c *Client) NoteShown(text string) {
	if strings.Contains(text, redact.Mask) {
		c.masked.Store(true)
	}
}

// refuseMask keeps a model that was shown a mask from copying it into a command, a file or a field, where it
// would take the secret's place. It returns the arguments as the tool takes them.
func (c *Client) refuseMask(op *Op, line []byte) ([]byte, error) {
	if op.Kind != wire.Action || op.Has(literalField) {
		return line, nil
	}
	if c.masked.Load() && holdsMask(gjson.ParseBytes(line)) && !gjson.GetBytes(line, literalField).Bool() {
		return nil, wire.Errorf(wire.CodeInvalid, "%s stands for a secret that you were not shown, and would be written in its place", redact.Mask).
			WithHint(`change only the other lines, as with file_patch or sed, or copy the file with cp; if you mean the word itself, add "literal":true`)
	}
	return jsonobj.Filter(line, func(name string, _ gjson.Result) bool { return name != literalField }), nil
}

func holdsMask(value gjson.Result) (found bool) {
	if value.Type != gjson.JSON {
		return strings.Contains(value.Str, redact.Mask)
	}
	value.ForEach(func(_, member gjson.Result) bool {
		found = holdsMask(member)
		return !found
	})
	return found
}

package config

import (
	"errors"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/syl-tools/syl/lib/wire"
)

// DecodeTOML fills a struct from the text of a file. An error names the file and the line, and for a key
// that the struct lacks, it says what there is to write.
func DecodeTOML(path, text string, into any, keys string) error {
	var head struct {
		V int `toml:"v"`
	}
	if toml.Unmarshal([]byte(text), &head) == nil && head.V > wire.Version {
		return wire.Errorf(wire.CodeInvalid, "%s: format %d is newer than this syl", path, head.V)
	}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return wire.Errorf(wire.CodeInvalid, "%s:%d: unknown key %s; %s", path, line, strings.Join(unknown.Errors[0].Key(), "."), keys)
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		// The parser names only the first byte of such a character.
		if lines := strings.Split(text, "\n"); line <= len(lines) && strings.ContainsAny(lines[line-1], "\u00a0“”‘’") {
			return wire.Errorf(wire.CodeInvalid, "%s:%d: %v; the line has a no-break space or a curly quote", path, line, bad)
		}
		return wire.Errorf(wire.CodeInvalid, "%s:%d: %v", path, line, bad)
	}
	if err != nil {
		return wire.Errorf(wire.CodeInvalid, "%s: %v", path, err)
	}
	return nil
}

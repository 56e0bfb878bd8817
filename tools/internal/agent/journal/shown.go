package journal

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
)

// outlineLine matches a line of an outline as the first release wrote it, such as: button "Save" [e12] focused
var outlineLine = regexp.MustCompile(`(?m)^[\s+~*-]*([a-z][\w -]*?)(?: ("(?:[^"\\\n]|\\.)*"))?([^"\n\[]*)\[([a-z]\d+)\](.*)$`)

// QuotedText matches a name or a value in a line of an outline.
var QuotedText = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)

// Shown returns the elements of a result. The first release's journals have them only as text, as do the results of
// a tool that does not describe its refs.
func (r Result) Shown() (elements []wire.Element) {
	if r.Elements != nil {
		return r.Elements
	}
	var found Found
	if r.Found != nil {
		found = *r.Found
		elements = append(elements, wire.Element{Ref: found.Ref, Role: found.Role, Name: found.Name})
	}
	for _, m := range outlineLine.FindAllStringSubmatch(client.DataOf(r.Text), -1) {
		role, quotedName, ref, rest := m[1], m[2], m[4], m[3]+m[5]
		name, err := strconv.Unquote(quotedName)
		if err != nil {
			name = strings.Trim(quotedName, `"`)
		}
		if ref == found.Ref {
			name = cmp.Or(name, found.Name)
		}
		states := QuotedText.ReplaceAllString(rest, "")
		elements = append(elements, wire.Element{
			Ref: ref, Role: role, Name: name,
			Password: strings.Contains(states, "password"), Masked: strings.Contains(rest, `value="••••"`), Focused: strings.Contains(states, "focused"),
		})
	}
	return elements
}

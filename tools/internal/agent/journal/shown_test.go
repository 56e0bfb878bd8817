package journal

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/syl-tools/syl/lib/wire"
)

func TestElementsAreReadFromTextOnlyWhereARecordHasNone(t *testing.T) {
	const text = `"text":"confirmed\n<data from=browser>\n+ button \"Pay [e9]\" [e1]\n  textbox \"Word\" [e2] value=\"••••\" focused\n</data>"`
	for record, want := range map[string][]wire.Element{
		`{` + text + `}`:               {{Ref: "e1", Role: "button", Name: "Pay [e9]"}, {Ref: "e2", Role: "textbox", Name: "Word", Masked: true, Focused: true}},
		`{` + text + `,"elements":[]}`: {},
		`{` + text + `,"elements":[{"ref":"e1","name":"Other"}]}`: {{Ref: "e1", Name: "Other"}},
	} {
		var r Result
		if err := json.Unmarshal([]byte(record), &r); err != nil || !slices.Equal(r.Shown(), want) {
			t.Errorf("%s gives %v, %v", record, r.Shown(), err)
		}
	}
}

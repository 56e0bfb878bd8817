package agent

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/agent/journal"
	"github.com/syl-tools/syl/tools/internal/agent/jsonargs"
)

// element is one that a result has shown.
type element struct {
	journal.Element
	password bool
}

func foundBy(op *client.Op, result wire.Result) *journal.Found {
	var f journal.Found
	if !op.Finds || result.Decode(&f) != nil || f.Ref == "" {
		return nil
	}
	return &f
}

// screen is what results have shown of one session. Each session numbers its own refs.
type screen struct {
	elements map[string]element
	// hidden says that what is typed now goes to a password field or prompt.
	hidden bool
	// width and height are those of the last picture that the model was shown.
	width, height float64
}

type sessionKey struct{ surface, name string }

type screens map[sessionKey]*screen

func (all screens) of(surface, session string) *screen {
	key := sessionKey{surface, session}
	if all[key] == nil {
		all[key] = &screen{elements: map[string]element{}}
	}
	return all[key]
}

func (r *run) screenOf(op *client.Op, args json.RawMessage) *screen {
	return r.screens.of(op.Tool.Surface, r.tools.SessionOf(op, args))
}

// dots is how a field shows that it holds a password.
const dots = `value="••••"`

var (
	// elementLine matches a line such as: button "Save" [e12]
	elementLine    = regexp.MustCompile(`(?m)^[\s+~*-]*([a-z][\w -]*?)(?: ("(?:[^"\\\n]|\\.)*"))?([^"\n\[]*)\[([a-z]\d+)\](.*)$`)
	passwordPrompt = regexp.MustCompile(`(?i)pass(word|phrase)[^\n]*:\s*</data>$`)
	quotedText     = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)
)

// learn goes by no more than a task's file keeps, so that a resumed task knows the same.
func (s *screen) learn(result journal.Result) {
	data := client.DataOf(result.Text)
	if !journal.HasRefs(result.Surface) {
		if data != "" {
			s.hidden = passwordPrompt.MatchString(data)
		}
		return
	}
	if f := result.Found; f != nil {
		s.note(f.Ref, f.Role, f.Name, "")
	}
	for _, m := range elementLine.FindAllStringSubmatch(data, -1) {
		name, err := strconv.Unquote(m[2])
		if err != nil {
			name = strings.Trim(m[2], `"`)
		}
		if result.Found != nil && result.Found.Ref == m[4] {
			name = cmp.Or(name, result.Found.Name)
		}
		s.note(m[4], m[1], name, m[3]+m[5])
	}
}

func (s *screen) note(ref, role, name, rest string) {
	e, states := element{Element: journal.Element{Role: role, Name: strings.TrimSuffix(name, "…")}}, quotedText.ReplaceAllString(rest, "")
	was := s.elements[ref]
	e.password = (was.password && was.Name == e.Name) || strings.Contains(rest, dots) ||
		(role != "link" && !strings.Contains(role, "button") && journal.PasswordWord.MatchString(role+" "+name+" "+states))
	if s.elements[ref] = e; strings.Contains(states, "focused") {
		s.hidden = e.password
	}
}

// byName replaces each known ref by how to find its element.
func (s *screen) byName(args json.RawMessage) json.RawMessage {
	return jsonargs.Rewrite(args, func(key string, value, _ gjson.Result) json.RawMessage {
		if known := s.elements[value.Str]; jsonargs.IsRefKey(key) && known.Name != "" {
			return jsonargs.Encode(journal.Finder{Find: known.Element})
		}
		return nil
	})
}

// passwords returns what some arguments put in password fields. Focused says that what names no field does too.
func (s *screen) passwords(args json.RawMessage, focused bool) (values []string) {
	jsonargs.Rewrite(args, func(key string, value, parent gjson.Result) json.RawMessage {
		ref, text := parent.Get("ref").Str, strings.TrimRight(value.Str, "\r\n")
		typed := (key == "value" || key == "text" || key == "paste") && text != "" && !strings.HasPrefix(text, "{{secret:")
		if typed && (s.elements[ref].password || (ref == "" && focused)) {
			values = append(values, text)
		}
		return nil
	})
	return values
}

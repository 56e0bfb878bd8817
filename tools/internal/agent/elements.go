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
)

// element is a thing on a page or a screen, as it can be found again in another session.
type element struct {
	Role string `json:"role,omitempty"`
	Name string `json:"name"`

	password bool
}

// finder stands in a script where a ref stood.
type finder struct {
	Find element `json:"find"`
}

// found is what a find gave beside its text, which need not name the element.
type found struct {
	Ref string `json:"ref"`
	element
}

func foundBy(op *client.Op, result wire.Result) *found {
	var f found
	if op.Name != "find" || json.Unmarshal(result.Fields, &f) != nil || f.Ref == "" {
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

// screens are by surface and session.
type screens map[[2]string]*screen

func (all screens) of(surface, session string) *screen {
	key := [2]string{surface, session}
	if all[key] == nil {
		all[key] = &screen{elements: map[string]element{}}
	}
	return all[key]
}

func (r *run) screenOf(op *client.Op, args json.RawMessage) *screen {
	return r.screens.of(op.Tool.Surface, cmp.Or(gjson.GetBytes(r.tools.onTarget(op, args), "session").Str, r.Session))
}

// dots is how a field shows that it holds a password.
const dots = `value="••••"`

var (
	// elementLine matches a line such as: button "Save" [e12]
	elementLine    = regexp.MustCompile(`(?m)^[\s+~*-]*([a-z][\w -]*?)(?: ("(?:[^"\\\n]|\\.)*"))?([^"\n\[]*)\[([a-z]\d+)\](.*)$`)
	refMark        = regexp.MustCompile(`\[[a-z]\d+\]`)
	passwordWord   = regexp.MustCompile(`(?i)pass(word|phrase|code)|\bpin\b|secret|token|api key|card number|cvc|cvv`)
	passwordPrompt = regexp.MustCompile(`(?i)pass(word|phrase)[^\n]*:\s*</data>$`)
	quotedText     = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)
)

// hasRefs is false for a surface on which a line that looks like an element is just text.
func hasRefs(surface string) bool { return surface != "" && surface != "terminal" && surface != "ssh" }

// learn goes by no more than a task's file keeps, so that a resumed task knows the same.
func (s *screen) learn(result acted) {
	data := dataOf(result.Text)
	if !hasRefs(result.Surface) {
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
	e, states := element{Role: role, Name: strings.TrimSuffix(name, "…")}, quotedText.ReplaceAllString(rest, "")
	was := s.elements[ref]
	e.password = (was.password && was.Name == e.Name) || strings.Contains(rest, dots) ||
		(role != "link" && !strings.Contains(role, "button") && passwordWord.MatchString(role+" "+name+" "+states))
	if s.elements[ref] = e; strings.Contains(states, "focused") {
		s.hidden = e.password
	}
}

func isRefKey(key string) bool { return key == "ref" || strings.HasSuffix(key, "_ref") }

// byName replaces each known ref by how to find its element.
func (s *screen) byName(args json.RawMessage) json.RawMessage {
	return rewrite(args, func(key string, value, _ gjson.Result) json.RawMessage {
		if known := s.elements[value.Str]; isRefKey(key) && known.Name != "" {
			return encode(finder{known})
		}
		return nil
	})
}

// dataOf is the part of a result's text that came from the world.
func dataOf(text string) string {
	if at := strings.Index(text, "\n<data"); at >= 0 {
		return text[at:]
	}
	return ""
}

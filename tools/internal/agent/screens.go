package agent

import (
	"encoding/json"
	"regexp"
	"slices"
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

// passwordPrompt matches a terminal whose last line asks for a password.
var passwordPrompt = regexp.MustCompile(`(?i)pass(word|phrase)[^\n]*:\s*</data>$`)

// learn goes by no more than a task's file keeps, so that a resumed task knows the same.
func (s *screen) learn(result journal.Result) {
	if !journal.HasRefs(result.Surface) {
		if data := client.DataOf(result.Text); data != "" {
			s.hidden = passwordPrompt.MatchString(data)
		}
		return
	}
	for _, shown := range result.Shown() {
		e := s.elementOf(shown)
		s.elements[shown.Ref] = e
		if shown.Focused {
			s.hidden = e.password
		}
	}
}

// elementOf takes a field for a password's if its app or its name says so. It stays one when it is revealed.
func (s *screen) elementOf(shown wire.Element) element {
	e := element{Element: journal.Element{Role: shown.Role, Name: strings.TrimSuffix(shown.Name, "…")}}
	was := s.elements[shown.Ref]
	takesText := e.Role != "link" && !strings.Contains(e.Role, "button")
	e.password = shown.Password || shown.Masked || (was.password && was.Name == e.Name) ||
		(takesText && journal.PasswordWord.MatchString(e.Role+" "+e.Name))
	return e
}

// news leaves out the elements from which nothing would be learnt, to keep the journal small.
func (s *screen) news(shown []wire.Element) []wire.Element {
	return slices.DeleteFunc(slices.Clone(shown), func(e wire.Element) bool {
		return !e.Focused && !e.Masked && s.elementOf(e) == s.elements[e.Ref]
	})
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
// Found has the refs that the arguments' targets turned out to have, in order, once a result has given them.
func (s *screen) passwords(args json.RawMessage, focused bool, found []gjson.Result) (values []string) {
	targets := 0
	jsonargs.Rewrite(args, func(key string, value, parent gjson.Result) json.RawMessage {
		if password := loginPassword(key, value.Str); password != "" {
			values = append(values, password)
		}
		isValue := key == "value" || key == "paste" || (key == "text" && !parent.Get("value").Exists())
		if !isValue {
			return nil
		}
		ref, text := parent.Get("ref").Str, strings.TrimRight(value.Str, "\r\n")
		words := ref + " " + parent.Get("selector").Str + " " + parent.Get("near").Str
		if key != "text" {
			words += " " + parent.Get("text").Str
		}
		if targets < len(found) {
			ref = found[targets].Str
		}
		targets++
		secret := s.elements[ref].password || s.namesPassword(words) || (ref == "" && focused)
		if secret && text != "" && !strings.HasPrefix(text, "{{secret:") {
			values = append(values, text)
		}
		return nil
	})
	return values
}

var passwordInURL = regexp.MustCompile(`^\s*(?:\w+://)?[^/?#:{]*:([^/?#]*)@`)

// loginPassword returns the password that an argument gives for HTTP authentication, as it is written there, or "".
func loginPassword(key, value string) (password string) {
	if key == "password" {
		password = value
	} else if found := passwordInURL.FindStringSubmatch(value); key == "url" && found != nil {
		password = found[1]
	}
	if strings.HasPrefix(password, "{{secret:") {
		return ""
	}
	return password
}

var notLetters = regexp.MustCompile(`[^\pL\pN]+`)

// namesPassword reports whether the words that lead to a field say that it is for a password, or are the name of one.
func (s *screen) namesPassword(words string) bool {
	lettersOf := func(text string) string { return notLetters.ReplaceAllString(strings.ToLower(text), "") }
	wanted := lettersOf(words)
	for _, e := range s.elements {
		if e.password && wanted != "" && strings.Contains(lettersOf(e.Name), wanted) {
			return true
		}
	}
	return journal.PasswordWord.MatchString(words)
}

package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/client"
	"github.com/syl-tools/syl/tools/internal/agent/journal"
)

// origin is where some text of a result came from. A greater one proves more.
type origin int

const (
	// absent text is not in the result, and framing is syl's own wording around the data.
	absent origin = iota
	framing
	// delivered is the bare state of a call whose success does not show what came of it, such as a click.
	delivered
	// echoed text was printed by the worker's own command, or is a command as a terminal repeats it.
	echoed
	// entered text stands where the worker typed it.
	entered
	// readBack text was stored by the worker, and has come back from a file, a page or a program.
	readBack
	// observed text is not the worker's.
	observed
)

// trail is a task's results, with what the call behind each supplied.
type trail struct {
	results  []journal.Result
	supplied []supplied
}

func newTrail(results []journal.Result) trail {
	t := trail{results: results}
	for _, result := range results {
		t.supplied = append(t.supplied, suppliedBy(result))
	}
	return t
}

// origin is that of the place in result i where a quote proves most.
func (t trail) origin(i int, quote string) (best origin) {
	result := t.results[i]
	if !Supports(result.State, result.Step.Args, result.Text, quote) {
		return absent
	}
	text, origins := t.marked(i)
	for _, place := range wholeWords(quote).FindAllStringIndex(text, -1) {
		here := absent
		for start, end := place[0], place[0]; start < place[1]; start = end {
			for end++; end < place[1] && origins[end] == origins[start] && text[end] != '\n'; {
				end++
			}
			if piece := text[start:end]; squeezed(piece) != "" {
				here = max(here, min(origins[start], t.trace(i, piece)))
			}
		}
		if here <= framing {
			here = t.trace(i, quote)
		}
		if here == observed && bareState.MatchString(Normal(quote)) && stateLeavesOutcomeOpen(result) {
			here = delivered
		}
		best = max(best, here)
	}
	return best
}

var bareState = regexp.MustCompile(`^(?:confirmed ?|effect=changed)+$`)

// stateLeavesOutcomeOpen reports whether a result's state leaves open what came of the call, as it does for a look or
// an input. That of a command, or of a call outside any session, is the outcome.
func stateLeavesOutcomeOpen(result journal.Result) bool {
	return (result.Look || result.Session != "") && !strings.Contains(client.StatusOf(result.Text), "exit_code=0")
}

// sameScreen reports whether result i can still show what was typed or printed by call j.
func (t trail) sameScreen(i, j int) bool {
	a, b := t.results[i], t.results[j]
	return i == j || (a.Session != "" && a.Session == b.Session && a.Surface == b.Surface && !b.Command)
}

// trace looks for a piece of one line of result i in what the worker had supplied by then.
func (t trail) trace(i int, piece string) origin {
	has := func(source string) bool { return holds(source, piece) }
	found := observed
	for j, s := range t.supplied[:i+1] {
		if t.sameScreen(i, j) && slices.ContainsFunc(s.printed, has) {
			return echoed
		}
		if slices.ContainsFunc(s.stored, has) && !t.carriedOver(j, piece) {
			found = readBack
		}
	}
	return found
}

// carriedOver reports whether a piece that call j wrote to a file was in that file before.
func (t trail) carriedOver(j int, piece string) bool {
	args := gjson.ParseBytes(t.results[j].Step.Args)
	file := args.Get("path").Str
	return file != "" && (holds(args.Get("old").Str, piece) || slices.ContainsFunc(t.results[:j], func(earlier journal.Result) bool {
		return slices.Contains(filesRead(earlier), path.Base(file)) && holds(client.DataOf(earlier.Text), piece)
	}))
}

var reader = regexp.MustCompile(`\b(?:cat|head|tail|grep) ([^;&|<>\n]*)`)

// filesRead is the base names of the files that a call showed, among other words.
func filesRead(call journal.Result) (names []string) {
	args := gjson.ParseBytes(call.Step.Args)
	if file := args.Get("path").Str; file != "" && call.Look {
		return []string{path.Base(file)}
	}
	line := args.Get("shell").Str + args.Get("command").Str + args.Get("text").Str + strings.Join(stringsOf(args.Get("argv")), " ")
	for _, m := range reader.FindAllStringSubmatch(line, -1) {
		for word := range strings.FieldsSeq(m[1]) {
			word = strings.Trim(word, `"'`)
			if strings.ContainsAny(word, "./") {
				names = append(names, path.Base(word))
			}
		}
	}
	return names
}

var (
	widgetLine  = regexp.MustCompile(`^[+~* -]*[a-z][\w -]*(?: "| value="| = ")`)
	fieldValue  = regexp.MustCompile(` (?:value=|= )("(?:[^"\\]|\\.)*")`)
	shellPrompt = regexp.MustCompile(`[$#%>] ?\W*$`)
)

// marked is the text of result i with normal spacing in each line, and the most that each byte can prove by
// where it stands.
func (t trail) marked(i int) (text string, origins []origin) {
	result := t.results[i]
	var typed []string
	for j, s := range t.supplied[:i+1] {
		if t.sameScreen(i, j) {
			typed = append(typed, s.typed...)
		}
	}
	var all strings.Builder
	inData := false
	for raw := range strings.Lines(result.Text) {
		line := Normal(raw)
		tag := strings.HasPrefix(line, "<data from=") || line == "</data>"
		inData = inData || tag
		if line == "" {
			continue
		}
		marks := slices.Repeat([]origin{observed}, len(line)+1)
		switch {
		case tag || !inData:
			fill(marks, framing)
		case journal.HasRefs(result.Surface) && widgetLine.MatchString(line):
			markWidget(line, marks, typed)
		}
		all.WriteString(line + "\n")
		origins = append(origins, marks...)
	}
	text = all.String()
	if result.Surface != "browser" { // a page's text leaves out what its fields hold
		markTyped(text, origins, typed)
	}
	return text, origins
}

func fill(marks []origin, with origin) {
	for i := range marks {
		marks[i] = min(marks[i], with)
	}
}

// markWidget marks the whole line of a field that holds typed text. Of any other widget only what is in quotes
// is data.
func markWidget(line string, marks []origin, typed []string) {
	if m := fieldValue.FindStringSubmatch(line); m != nil {
		value := escapes.Replace(m[1])
		if slices.ContainsFunc(typed, func(text string) bool { return holds(text, value) || holds(value, text) }) {
			fill(marks, entered)
			return
		}
	}
	end := 0
	for _, quoted := range journal.QuotedText.FindAllStringIndex(line, -1) {
		fill(marks[end:quoted[0]], framing)
		end = quoted[1]
	}
	if strings.Contains(line[end:], "@") { // its place on the screen
		fill(marks[end+strings.Index(line[end:], "@"):], framing)
	}
}

// markTyped marks each typed line where a screen shows it whole, however it is wrapped, and a prompt before it.
func markTyped(text string, origins []origin, typed []string) {
	for line := range strings.Lines(strings.Join(typed, "\n")) {
		letters := strings.Split(squeezed(line), "")
		if len(letters) == 0 {
			continue
		}
		pattern := `\b` + strings.Join(letters[:min(len(letters), maxTypedLine)], `[^\pL\pN]*`)
		if len(letters) < distinctive {
			pattern += `\b`
		} else { // an editor may have taken the first key as a command
			pattern = letters[0] + "?" + strings.Join(letters[1:min(len(letters), maxTypedLine)], `[^\pL\pN]*`)
		}
		for _, place := range regexp.MustCompile(pattern).FindAllStringIndex(text, -1) {
			start := strings.LastIndexByte(text[:place[0]], '\n') + 1
			switch before := text[start:place[0]]; {
			case shellPrompt.MatchString(before):
				fill(origins[start:place[1]], echoed)
			case !widgetLine.MatchString(before):
				fill(origins[place[0]:place[1]], entered)
			}
		}
	}
}

const (
	// distinctive is how many letters and digits do not match by chance.
	distinctive  = 10
	maxTypedLine = 2000
)

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }

func squeezed(text string) string { return strings.Join(strings.FieldsFunc(text, isSeparator), "") }

// holds reports whether a source has a piece's words in a row, whatever the spacing, quoting and punctuation.
func holds(source, piece string) bool {
	source, piece = escapes.Replace(source), escapes.Replace(piece)
	if letters := squeezed(piece); len(letters) >= distinctive {
		return strings.Contains(squeezed(source), letters)
	}
	spaced := func(text string) string { return " " + strings.Join(strings.FieldsFunc(text, isSeparator), " ") + " " }
	return squeezed(piece) != "" && strings.Contains(spaced(source), spaced(piece))
}

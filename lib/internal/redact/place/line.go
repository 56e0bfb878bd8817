package place

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
	"github.com/syl-tools/syl/lib/internal/redact/evidence"
	"github.com/syl-tools/syl/lib/internal/redact/names"
)

// none stands for no field. It is not beside any field, as -1 would be.
const none = -100

// line is what the fields of a line, up to the one that is judged, say about that one.
type line struct {
	fields []field
	// around is the evidence of the block that the line is in.
	around evidence.Level
	// announced is the evidence of the line before, for a value that has this line to itself.
	announced evidence.Level
	// cue is the last field that is about credentials, and user the last that is a user's name, or none.
	cue, user int
	// password says that a field has named one.
	password bool
	// command says that the line runs a program, and familiar that it is a well-known one.
	command, familiar bool
	// callee is the function whose arguments are being read, and position counts them from 0.
	callee   string
	position int
	// column is the offset in the text at which a table's secret would start in this line, or -1.
	column int
}

// word returns the field at i, or nothing if there is none.
func (l *line) word(i int) string {
	if i < 0 || i >= len(l.fields) {
		return ""
	}
	return l.fields[i].word
}

func (l *line) comment() bool { return l.fields[0].word[0] == '#' }

// reader keeps what one line of a text passes on to the next.
type reader struct {
	line
	text  string
	roles map[string]role
	// lastRole is that of the field that was noted last.
	lastRole role
	// script says that a line of plain words may be a command.
	script bool
	// content is the line without indentation, and depth is how much that was.
	content string
	depth   int
	// block is the evidence of the last heading, which holds while lines are indented by more than blockDepth.
	block      evidence.Level
	blockDepth int
	// prompt is the evidence of the line before, if that asked for a secret.
	prompt evidence.Level
	// column is how far into each row a table's secrets start, or -1.
	column int
}

// begin starts the line text[start:end].
func (r *reader) begin(start, end int) {
	r.content = strings.Trim(r.text[start:end], " \t")
	r.depth = chars.Skip(r.text[:end], start, chars.Blank|chars.Dash) - start
	if r.depth <= r.blockDepth && r.content != "" {
		r.block = evidence.Nowhere
	}
	if r.content == "" {
		r.fields = r.fields[:0]
		return
	}
	announced := evidence.Nowhere
	if r.cue >= 0 {
		announced = evidence.Likely
	}
	r.line = line{
		announced: announced,
		fields:    appendFields(r.fields[:0], r.text, start, end), around: max(r.block, r.prompt),
		cue: none, user: none, callee: r.callee, position: r.position, column: -1,
	}
	if r.callee != "" && len(r.fields) > 0 && r.fields[0].joint == ' ' {
		r.fields[0].joint = ','
	}
	switch {
	case len(r.fields) == 0:
	case r.column >= 0 && strings.Contains(r.content, "  "):
		r.line.column = start + r.column
	default:
		r.column = secretColumn(r.text, r.fields) - start
	}
}

// enter moves on to the field at i.
func (r *reader) enter(i int) {
	const mostArguments = 6
	f := r.fields[i]
	if chars.OneOf(f.joint, "(,") {
		r.position++
	}
	if f.closes || r.position >= mostArguments {
		r.callee = ""
	}
}

// note takes in what the field at i says about those after it.
func (r *reader) note(i int) {
	f := r.fields[i]
	if chars.At(r.text, f.End) == '(' || strings.HasPrefix(r.text[f.End:], "=(") || strings.HasPrefix(r.text[f.End:], " = (") {
		r.callee, r.position = f.word, -1
	}
	own := r.roleOf(f.word)
	var previous role
	if i > 0 {
		previous = r.lastRole
	}
	r.lastRole = own
	r.familiar = r.familiar || own.familiar && !r.command
	r.command = r.command || i > 0 && f.option() || i < 2 && (strings.HasPrefix(f.word, "./") || f.word == "$") ||
		r.script && i == 2 && r.fields[1].joint == ' ' && f.joint == ' ' && chars.Only(r.word(1), chars.Lower|chars.Dash) && !r.comment()
	verdict := f.word == "PASS" && chars.At(r.text, f.End) == ':'
	if own.cue && !verdict && (own.password || !previous.otherKey) {
		r.cue, r.password = i, r.password || own.password
	}
	inDomain := r.user == i-1 && f.joint == '\\'
	if own.account || inDomain || r.callee == "" && previous.userLabel && !f.option() || r.callee != "" && !f.quoted && own.userLabel {
		r.user = i
	}
}

// finish ends the line, whose end is at the offset.
func (r *reader) finish(end int) {
	if r.content == "" {
		return
	}
	if n := len(r.fields); n == 0 || !chars.OneOf(r.content[len(r.content)-1], "(,") || strings.ContainsAny(r.text[r.fields[n-1].End:end], ")}]") {
		r.callee = ""
	}
	r.prompt = evidence.Nowhere
	if says := r.opens(); strings.HasSuffix(r.content, `:"`) {
		r.prompt = says
	} else if says > r.block {
		r.block, r.blockDepth = says, r.depth
	}
}

// opens returns the evidence that a line without a value gives for the lines below it.
func (r *reader) opens() evidence.Level {
	last := chars.At(r.content, len(strings.TrimRight(r.content, `"| `))-1)
	if r.cue < 0 || r.cue < len(r.fields)-1 || len(r.fields) > 3 || !chars.OneOf(last, ":{[>") || strings.Contains(r.content, "</") || strings.Contains(r.content, "(") {
		return evidence.Nowhere
	}
	if r.password || names.LastPart(r.word(r.cue)) == "passwords" {
		return evidence.Expected
	}
	return evidence.Likely
}

func (r *reader) roleOf(word string) role {
	found, known := r.roles[word]
	if !known {
		found = roleOf(word)
		r.roles[word] = found
	}
	return found
}

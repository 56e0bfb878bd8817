package chars

import "strings"

// Span is the part of a text from the offset Start up to End.
type Span struct{ Start, End int }

// MaxValue is how far a value is followed in search of its end. One that goes on is judged by so much of
// it, which keeps the time linear in a line that is full of names.
const MaxValue = 512

// Quoted reads a string that starts at i, perhaps after a prefix such as b or @.
func Quoted(text string, i int) (content Span, ok bool) {
	if OneOf(At(text, i), "bruL@N") && Is(At(text, i+1), Quote) {
		i++
	}
	mark := At(text, i)
	if !Is(mark, Quote) {
		return Span{}, false
	}
	if At(text, i+1) == mark && At(text, i+2) == mark {
		i += 2
	}
	for end := i + 1; !Is(At(text, end), LineEnd); end++ {
		switch {
		case text[end] == mark:
			return Span{i + 1, end}, true
		case text[end] == '\\' && (mark == '"' || !Is(At(text, end+2), Space)):
			end++
		}
	}
	return Span{}, false
}

// Bare reads an unquoted value that starts at i. With alone, its setting has the line to itself, so the
// signs that part the fields of a query or a connection string belong to the value.
func Bare(text string, i int, alone bool) Span {
	end := i
	for end < len(text) && !Is(text[end], Space) && text[end] != '\x1b' {
		if end-i > MaxValue {
			return Span{i, Skip(text, end, TokenByte)}
		}
		if text[end] == '\\' {
			if n := continuation(text, end); n > 0 {
				end += n
				continue
			}
		}
		if endsValue(text, end, alone) {
			break
		}
		end++
	}
	for !alone && end > i && OneOf(text[end-1], ")]}") && !strings.ContainsAny(text[i:end], "([{") {
		end--
	}
	return Span{i, end}
}

func endsValue(text string, i int, alone bool) bool {
	next := At(text, i+1)
	switch text[i] {
	case '\\':
		return next == '"' || (!alone && OneOf(next, "nr"))
	case '"', '\'', '`':
		return !alone
	case '<':
		return next == '/'
	case '&', ';', ',', '|':
		if Is(next, Blank) || (!alone && (Is(next, LineEnd|Quote) || next == text[i])) {
			return true
		}
		near := text[:min(len(text), i+32)]
		field := Skip(near, i+1, WordByte|Blank)
		return !alone && field > i+1 && At(near, field) == '='
	}
	return false
}

// continuation is the length of a backslash and line end at i, or 0.
func continuation(text string, i int) int {
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, "\\\n"):
		return 2
	case strings.HasPrefix(rest, "\\\r\n"):
		return 3
	}
	return 0
}

// SkipGap skips the space between the words of a command, which may go on over several lines.
func SkipGap(text string, i int) int {
	for {
		i = Skip(text, i, Blank)
		n := continuation(text, i)
		if n == 0 {
			return i
		}
		i += n
	}
}

// Argument reads the word of a command that starts at i, and returns where it ends with its quotes.
func Argument(text string, i int) (value Span, end int) {
	if value, ok := Quoted(text, i); ok {
		return value, value.End + 1
	}
	value = Bare(text, i, false)
	for value.End-i < MaxValue && At(text, value.End) == ',' && Is(At(text, value.End+1), WordByte) { // no end to a shell
		value.End = Bare(text, value.End+1, false).End
	}
	return value, value.End
}

// Indented returns the lines after the one that holds i, for as long as they are indented by more than depth.
func Indented(text string, i, depth int) Span {
	block := Span{}
	for line := NextLine(text, i); line < len(text); line = NextLine(text, line) {
		first := Skip(text, line, Blank)
		if Is(At(text, first), LineEnd) {
			continue
		}
		if first-line <= depth {
			break
		}
		if block.Start == 0 {
			block.Start = first
		}
		block.End = EndOfLine(text, first)
	}
	return block
}

// InString reports whether the start of a line leaves a string open.
func InString(line string) bool {
	var open byte
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i++
		case open == 0 && Is(line[i], Quote):
			open = line[i]
		case line[i] == open:
			open = 0
		}
	}
	return open != 0
}

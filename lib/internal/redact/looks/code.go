package looks

import (
	"strings"

	"github.com/syl-tools/syl/lib/internal/redact/chars"
)

// Expression reports whether an unquoted value reads as code: a call, an element, a field or a type.
func Expression(value string) bool {
	code := strings.TrimLeft(value, "&*!@$:-([]")
	first := chars.Skip(code, 0, chars.Identifier)
	end := chars.Skip(code, 0, chars.Identifier|chars.Dot)
	switch head, rest := code[:end], code[end:]; {
	case code == "":
		return true
	case first == 0 || chars.Is(code[0], chars.Digit) || Random(head):
		return false
	case !chars.Has(rest, chars.Digit) && chars.Among(strings.TrimRight(strings.ToLower(head), "0123456789"), "str string bytes byte int uint long bool boolean any char text number object new await"):
		return true
	case rest == "":
		return chars.Only(head, chars.Letter|chars.Underscore) && (code != value || !chars.Only(head, chars.Lower)) ||
			first < end && !chars.Has(code[:first], chars.Digit) && !chars.Is(chars.At(code, first+1), chars.Digit)
	case chars.Has(head, chars.Digit) && first == end && !strings.HasSuffix(rest, ")"):
		return false
	default:
		called := chars.OneOf(rest[0], "([<{") && (chars.OneOf(rest[len(rest)-1], "()]>}") || WordShare(value) > 0.5 || len(rest) < 4 || chars.Has(rest, chars.Quote))
		return called || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "->") || strings.HasPrefix(rest, "?.") || chars.Only(rest, chars.Symbol) && chars.OneOf(rest[0], ")]}:,;")
	}
}

// AmidCode reports whether the lines around i read as a program, as in a diff or the output of cat.
func AmidCode(text string, i int) bool {
	const reach, enough = 400, 2
	signs := 0
	for line := range strings.Lines(text[max(0, i-reach):min(len(text), i+reach)]) {
		line = strings.TrimLeft(strings.TrimSpace(line), "+-0123456789 \t")
		keyword, _, _ := strings.Cut(line, " ")
		call := strings.IndexByte(line, '(')
		if chars.Among(keyword, "func def fn return import const var let if for class struct type else #define #include") ||
			strings.Contains(line, " := ") || (chars.Is(chars.At(line, call-1), chars.Identifier) && chars.OneOf(line[len(line)-1], "(){;,:") && keyword != "at") {
			signs++
		}
	}
	return signs >= enough
}

// Variable reports whether an unquoted value is more likely a variable than a secret, for the code around it.
func Variable(text string, value chars.Span) bool {
	content := text[value.Start:value.End]
	return (!Random(content) || WordShare(content) > 0.4 || !chars.Only(content, chars.TokenByte)) && AmidCode(text, value.Start)
}

package dialect

import (
	"slices"
	"strings"
)

const printfFlags = "-+ #0123456789.*'lhjztL"

// PrintfNumbers says of each argument that a format takes whether it is a number.
func PrintfNumbers(format string) (numeric []bool) {
	for {
		_, spec, _ := strings.Cut(format, "%")
		rest := strings.TrimLeft(spec, printfFlags)
		if rest == "" {
			return numeric
		}
		for range strings.Count(spec[:len(spec)-len(rest)], "*") {
			numeric = append(numeric, true)
		}
		if rest[0] != '%' {
			numeric = append(numeric, strings.IndexByte("csbq", rest[0]) < 0)
		}
		format = rest[1:]
	}
}

// Printf judges a format of the shell's printf.
func Printf(format string) Finding {
	if escapesPercent(format) {
		return unproven("zsh takes an escaped percent sign in its format as a conversion")
	}
	for {
		_, rest, found := strings.Cut(format, "%")
		if !found {
			return Finding{}
		}
		switch rest = strings.TrimLeft(rest, printfFlags); {
		case strings.HasPrefix(rest, "n"):
			return Finding{Effect: Writes, Reason: "%n assigns to a variable"}
		case rest == "" || strings.IndexByte("%diouxXeEfFgGaAcsbq", rest[0]) < 0:
			return unproven("its format has an unknown conversion")
		}
		format = rest[1:]
	}
}

// escapesPercent reports whether a format spells a percent sign with \u or \U.
func escapesPercent(format string) bool {
	for escape := range strings.SplitSeq(format, `\`) {
		digits, short := strings.CutPrefix(escape, "u")
		width := 4
		if !short {
			digits, width = strings.TrimPrefix(escape, "U"), 8
		}
		hex := digits[:min(width, len(digits)-len(strings.TrimLeft(digits, "0123456789abcdefABCDEF")))]
		if digits != escape && strings.TrimLeft(hex, "0") == "25" {
			return true
		}
	}
	return false
}

// Jq judges a filter of jq or yq.
func Jq(filter string) (found Finding) {
	for i := 0; i < len(filter); i++ {
		length := span(filter[i:], isWord)
		if length == 0 {
			continue
		}
		word, isField := filter[i:i+length], i > 0 && (filter[i-1] == '.' || filter[i-1] == '"')
		call := strings.HasPrefix(strings.TrimLeft(filter[i+length:], " \t\n"), "(")
		switch i += length; {
		case isField:
		case word == "env" || word == "ENV" || word == "strenv" || word == "envsubst":
			found.Environment = true
		case call && (word == "system" || word == "eval" || strings.HasPrefix(word, "load")):
			return unproven("its filter reaches outside its input with " + word)
		}
	}
	return found
}

// SQL finds the worst statement of a script. None is proven to read: a query can call any function.
func SQL(script string) Finding {
	found := unproven("a query can call functions that write")
	for statement := range strings.SplitSeq(strings.ToLower(withoutStrings(script)), ";") {
		words := strings.FieldsFunc(statement, func(r rune) bool { return r < 128 && !isWord(byte(r)) })
		if len(words) == 0 {
			continue
		}
		switch verb := words[0]; {
		case verb == "drop" || verb == "truncate" || (verb == "alter" && slices.Contains(words, "drop")):
			return Finding{Effect: Destroys, Reason: "its SQL discards stored data with " + strings.ToUpper(verb)}
		case (verb == "delete" || verb == "update") && !slices.Contains(words, "where"):
			return Finding{Effect: Destroys, Reason: "its SQL has " + strings.ToUpper(verb) + " without WHERE"}
		case slices.Contains([]string{"delete", "update", "insert", "replace", "merge", "alter", "create", "grant", "revoke", "vacuum"}, verb):
			found = Finding{Effect: Writes, Reason: "its SQL changes the database with " + strings.ToUpper(verb)}
		}
	}
	return found
}

// withoutStrings drops SQL's strings and comments.
func withoutStrings(script string) string {
	var kept strings.Builder
	for script != "" {
		switch {
		case script[0] == '\'':
			_, script, _ = strings.Cut(script[1:], "'")
		case strings.HasPrefix(script, "--"):
			_, script, _ = strings.Cut(script, "\n")
		case strings.HasPrefix(script, "/*"):
			_, script, _ = strings.Cut(script, "*/")
		default:
			kept.WriteByte(script[0])
			script = script[1:]
			continue
		}
		kept.WriteByte(' ')
	}
	return kept.String()
}

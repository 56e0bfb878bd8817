package dialect

import (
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
		rest = strings.TrimLeft(rest, printfFlags)
		switch {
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

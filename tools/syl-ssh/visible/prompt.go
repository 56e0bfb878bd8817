package visible

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/syl-tools/syl/lib/wire"
)

// maxLine is what a terminal without line editing takes.
const maxLine = 3000

// prompts finds one shell's prompts: "[NONCE:NUMBER:STATUS] $ ", or "[NONCE:NUMBER:more] > " within a command.
type prompts struct {
	tag     string
	pattern *regexp.Regexp
}

func newPrompts(nonce string) prompts {
	tag := "[" + nonce + ":"
	return prompts{tag, regexp.MustCompile(regexp.QuoteMeta(tag) + `(\d+):(\d+|more)\] [$#>]`)}
}

type prompt struct {
	number     int64
	status     int
	continued  bool
	start, end int
}

func (p prompts) all(text string) (found []prompt) {
	for _, at := range p.pattern.FindAllStringSubmatchIndex(text, -1) {
		number, _ := strconv.ParseInt(text[at[2]:at[3]], 10, 64)
		status, err := strconv.Atoi(text[at[4]:at[5]])
		found = append(found, prompt{number, status, err != nil, at[0], at[1]})
	}
	return found
}

// newest passes over an old prompt that a command has printed again.
func (p prompts) newest(text string) (newest prompt) {
	for _, found := range p.all(text) {
		if found.number >= newest.number {
			newest = found
		}
	}
	return newest
}

// after is a pattern for any prompt whose number is above n.
func (p prompts) after(n int64) string {
	digits := strconv.FormatInt(n, 10)
	higher := []string{fmt.Sprintf(`\d{%d,}`, len(digits)+1)}
	for i := range digits {
		if digits[i] < '9' {
			higher = append(higher, fmt.Sprintf(`%s[%c-9]\d{%d}`, digits[:i], digits[i]+1, len(digits)-i-1))
		}
	}
	return regexp.QuoteMeta(p.tag) + `(?:` + strings.Join(higher, "|") + `):\d+\] [$#]`
}

// line is what to type for a command: one line of plain characters, which no key binding acts on and after
// which the shell wants no more. It ends in a comment, to swallow a person's keys that slip in before Enter.
func line(command string) (string, error) {
	odd := func(r rune) bool { return r < ' ' || r > '~' }
	command = strings.TrimSpace(command)
	if _, err := parse(command); err != nil {
		return "", wire.Errorf(wire.CodeInvalid, "the command is not whole, so it was not typed: %v", err)
	}
	if strings.ContainsFunc(command, odd) || strings.HasSuffix(command, `\`) || strings.Contains(command, "<<") {
		var coded strings.Builder
		for _, b := range []byte(command) {
			if odd(rune(b)) || b == '\'' || b == '\\' {
				fmt.Fprintf(&coded, `\0%03o`, b)
			} else {
				coded.WriteByte(b)
			}
		}
		command = `eval "$(printf %b ' ` + coded.String() + `')"`
	}
	if len(command) > maxLine {
		return "", wire.Errorf(wire.CodeTooLarge, "a command for the visible shell has at most %d characters", maxLine).WithHint("use run")
	}
	return command + " #", nil
}

package until

import (
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/tools/syl-tmux/screen"
)

// rerunAfter is how long a text must stay away for its return to be a new result, and not the rest of a repaint.
const rerunAfter = 250 * time.Millisecond

// repaint tells the until text from an old copy that a program writes again as it draws its whole screen.
type repaint struct {
	// command is set by ExpectCommand.
	command bool
	// suspect is true once the text has been written in a way that may be a repaint.
	suspect bool
	// gone is when a look first missed the old text.
	gone time.Time
}

func (r *repaint) rerun() bool { return !r.gone.IsZero() && time.Since(r.gone) > rerunAfter }

// withoutRepaints returns what was written, less the pieces that only put back what the screen had.
func (m *Matcher) withoutRepaints() string {
	text := string(m.written.text)
	r := &m.repaint
	if !m.written.rewound || r.command || r.rerun() || strings.Contains(m.Text, "\n") {
		return text
	}
	old := m.Before.Searchable(m.Text)
	rewind := max(0, len(text)-m.written.afterRewind)
	pieces := strings.FieldsFunc(text[rewind:], func(c rune) bool { return c == jump || c == '\n' })
	pieces = slices.DeleteFunc(pieces, func(piece string) bool {
		again := strings.Contains(piece, m.Text) && strings.Contains(old, strings.TrimSpace(piece))
		r.suspect = r.suspect || again
		return again
	})
	if !r.suspect {
		return text
	}
	// What was judged a repaint stays one. The unfinished last piece may yet turn out to be new.
	m.written.text = m.written.text[strings.LastIndexAny(text, "\x00\n")+1:]
	return text[:rewind] + strings.Join(pieces, "\n")
}

// isNewDespiteRepaint judges by the screen whether a text that it had before is new: it has been away, its line
// is new, or it is the prompt at the cursor.
func (m *Matcher) isNewDespiteRepaint(now *screen.Screen) bool {
	r := &m.repaint
	if !m.written.rewound || r.command || !strings.Contains(m.Before.Searchable(m.Text), m.Text) {
		return false
	}
	switch shown := m.count(now.Searchable(m.Text)) > 0; {
	case shown && r.rerun():
		return true
	case shown:
		r.gone = time.Time{}
	case r.gone.IsZero():
		r.gone = time.Now()
	}
	return r.suspect && (m.isAtPrompt(now) || m.inNewLine(now))
}

func (m *Matcher) isAtPrompt(now *screen.Screen) bool {
	line := now.Lines[now.Cursor.Row]
	return strings.Contains(line+" ", m.Text) && now.Cursor.Col >= screen.Width(line) && !m.Before.Alternate
}

func (m *Matcher) inNewLine(now *screen.Screen) bool {
	return slices.ContainsFunc(now.Lines, func(line string) bool {
		return m.count(line+" ") > 0 && !slices.Contains(m.Before.Lines, line)
	})
}

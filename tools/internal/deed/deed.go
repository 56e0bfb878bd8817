// Package deed knows which controls send or pay, and when two presses are of the same control. The surfaces
// that can name a control all go by it.
package deed

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/syl-tools/syl/lib/tool"
)

// Control is something that input would press.
type Control struct {
	// Place is the origin or app that it belongs to.
	Place      string
	Role, Name string
	// Item is the first text of its row or card, which tells one invoice's Pay from another's.
	Item string
	// Stage is "dialog" or "form" if it is in one: the Send that confirms is not the Send that asked.
	Stage string
	// Handle stays the same for as long as the element lives, whatever it comes to be called. It may be empty.
	Handle string
}

var (
	// sendsOrPays matches the words of a control's name, in English, German, French and Spanish.
	sendsOrPays = lazily(`^(` +
		`(\pL+ (and )?)?(pay|send) now|(confirm|agree|accept|sign|save) (and )?(pay|send|buy)|(order|book) now|` +
		`send|resend|pay|buy|purchase|transfer|donate|(place|submit|confirm|complete|make) (\pL+ )?(order|payment|purchase|transfer)|` +
		`(\pL+ )?(senden|absenden|abschicken|bezahlen|kaufen|bestellen|überweisen|spenden)|` +
		`envoyer|payer|acheter|commander|enviar|pagar|comprar|transferir` +
		`)( |$)`)
	// arranges matches the commands of drawing programs that begin with such a word.
	arranges = lazily(`^send (to back|to front|backwards?|forwards?)$`)
)

// lazily compiles a pattern at its first use, so that a tool does not pay for it at every start.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// words is a name without case, amounts, counts or symbols.
func words(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
}

// IsOneShot reports whether a control's name says that it sends or pays.
func IsOneShot(name string) bool {
	name = words(name)
	return sendsOrPays().MatchString(name) && !arranges().MatchString(name)
}

// Pressed is the deed of pressing a control a number of times.
func (c Control) Pressed(times int) tool.Deed {
	d := tool.Deed{What: fmt.Sprintf("%s %.80q", c.Role, c.Name), OneShot: IsOneShot(c.Name), Twice: times > 1}
	if c.Item != "" {
		d.What += fmt.Sprintf(" of %.80q", c.Item)
	}
	if c.Place != "" {
		d.What += fmt.Sprintf(" in %.200q", c.Place)
	}
	if name := words(c.Name); name != "" {
		d.Keys = append(d.Keys, fmt.Sprintf("control:%q %q %q %s", c.Place, name, c.Item, c.Stage))
	}
	if c.Handle != "" {
		d.Keys = append(d.Keys, "element:"+c.Handle)
	}
	return d
}

package browser

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
)

const (
	gmailTemplate = "https://mail.google.com/mail/?view=cm&fs=1&to={to}&cc={cc}&bcc={bcc}&su={subject}&body={body}"
	// maxComposeURL is about what mail servers take in a request line.
	maxComposeURL = 8000
	draftWait     = 10 * time.Second
)

// ComposeRequest opens a filled mail draft.
type ComposeRequest struct {
	To      []string `json:"to" syl:"required,commas"`
	Subject string   `json:"subject" syl:"required"`
	Body    string   `json:"body"`
	Send    bool     `json:"send" help:"Only if the user asked"`
	Cc      []string `json:"cc" syl:"rare,commas" help:"Copies"`
	Bcc     []string `json:"bcc" syl:"rare,commas" help:"Blind copies"`

	Template   string `json:"template" syl:"operator" help:"The compose URL, with {to}, {cc}, {bcc}, {subject} and {body}"`
	SendButton string `json:"send_button" syl:"operator" help:"The name of the button that sends (Send)"`
	SentText   string `json:"sent_text" syl:"operator" help:"The text that proves it sent (Message sent)"`
	Launch
	patient
}

// Validate refuses what is not an address, and a subject that could carry a header.
func (r *ComposeRequest) Validate() error {
	for _, address := range slices.Concat(r.To, r.Cc, r.Bcc) {
		if _, err := mail.ParseAddress(address); err != nil {
			return errors.New("one of to, cc and bcc is not a mail address")
		}
	}
	if strings.TrimSpace(r.Subject) == "" || strings.ContainsAny(r.Subject, "\r\n") {
		return errors.New("the subject must be one line")
	}
	return nil
}

// address fills the template in. A part that the template has no place for is refused rather than dropped.
func (r *ComposeRequest) address() (string, error) {
	var pairs []string
	for name, value := range map[string]string{
		"{to}": strings.Join(r.To, ","), "{cc}": strings.Join(r.Cc, ","), "{bcc}": strings.Join(r.Bcc, ","), "{subject}": r.Subject, "{body}": r.Body,
	} {
		if value != "" && !strings.Contains(r.Template, name) {
			return "", wire.Errorf(wire.CodeInvalid, "the mail template has no %s", name)
		}
		pairs = append(pairs, name, strings.ReplaceAll(url.QueryEscape(value), "+", "%20"))
	}
	address := strings.NewReplacer(pairs...).Replace(r.Template)
	switch {
	case !strings.HasPrefix(originOf(address), "http") || originOf(address) != originOf(r.Template):
		return "", wire.Errorf(wire.CodeInvalid, "the mail template must be an http or https URL with a fixed host")
	case len(address) > maxComposeURL:
		return "", wire.Errorf(wire.CodeTooLarge, "the mail does not fit in a URL of %d bytes", maxComposeURL).WithHint("compose it without a body, and fill that in")
	}
	return address, nil
}

// Assess makes a model's mail wait for a person, unless a rule says otherwise.
func (r *ComposeRequest) Assess(c *tool.Call) (tool.Risk, error) {
	r.Template = cmp.Or(r.Template, tool.Setting("SYL_MAIL_TEMPLATE"), gmailTemplate)
	r.SendButton = cmp.Or(r.SendButton, tool.Setting("SYL_MAIL_SEND_BUTTON"), "Send")
	r.SentText = cmp.Or(r.SentText, tool.Setting("SYL_MAIL_SENT_TEXT"), "Message sent")
	address, err := r.address()
	if err != nil {
		return tool.Risk{}, err
	}
	risk, err := r.assessOpening(c, address)
	risk.Command = "" // whoever is asked sees the whole mail
	if r.Send {
		risk.Ask, risk.Once = risk.Ask || c.FromModel(), "send mail"
	}
	return risk, err
}

// Composed is a draft, or a mail that the page said it sent.
type Composed struct {
	Shown
	Sent bool `json:"sent"`
}

// Compose opens a draft, checks that it holds the mail, and sends it if asked.
func (b *Browser) Compose(c *tool.Call, r *ComposeRequest) (*Composed, error) {
	address, err := r.address()
	if err != nil {
		return nil, err
	}
	clicked := false
	defer func() {
		if r.Send && !clicked {
			c.NotDone()
		}
	}()
	if _, err := b.Open(c, &OpenRequest{URL: address, Launch: r.Launch, afterwards: afterwards{Settle: r.Settle}}); err != nil {
		return nil, err
	}
	b.session.Establish() // a person may have to log in, or to see what became of the mail
	settling := afterwards{Settle: r.Settle}
	if r.Send {
		settling.Until = r.SentText
	}
	var sending *action
	shown, err := b.act(c, settling, func(a *action) error {
		sending = a
		a.locked(func() { a.tab.shown = nil })
		if err := a.awaitDraft(r); err != nil || !r.Send {
			a.certain = wire.EffectVerified
			return err
		}
		err := a.clickSend(r)
		clicked = a.inputs > 0 && !tool.IsProven(err)
		return err
	})
	if shown == nil {
		return nil, err
	}
	// The URL is the mail itself.
	result := &Composed{Shown: *shown}
	if result.URL = ""; r.Send && (err == nil || clicked && tool.IsProven(err)) {
		// A mail may have gone although the page words it otherwise, so this stays a doubt.
		if !sending.untilShowed {
			return result, wire.Errorf("unconfirmed", "%s was clicked, but the page has not said that the mail was sent", r.SendButton)
		}
		result.Sent, result.Effect = true, wire.EffectVerified
	}
	return result, err
}

func (a *action) awaitDraft(r *ComposeRequest) error {
	deadline := time.Now().Add(max(draftWait, time.Duration(r.Patience)))
	for {
		began := time.Now()
		if err := a.baseline(); err != nil {
			return err
		}
		lacking := r.lacking(a.before.lines)
		if lacking == "" {
			return nil
		}
		if originOf(a.before.url) != originOf(r.Template) || slices.ContainsFunc(a.before.lines, func(l ui.Element) bool { return l.Has("type=password") }) {
			return wire.Errorf(wire.CodeNeedsPerson, "the mail site wants a login").WithHint("log in, in a headed browser with a named profile")
		}
		if time.Now().After(deadline) {
			return wire.Errorf(ui.CodeMismatch, "the page does not show the mail's %s", lacking)
		}
		if err := a.awaitChange(a.ctx, began); err != nil {
			return err
		}
	}
}

// lacking names a part of the mail that the page does not hold. Recipients are not checked: mail sites
// show them as the names of contacts.
func (r *ComposeRequest) lacking(lines []ui.Element) string {
	holds := func(text string) bool {
		return text == "" || slices.ContainsFunc(lines, func(l ui.Element) bool { return strings.Contains(ui.Fold(l.Value), ui.Fold(text)) })
	}
	switch {
	case !holds(r.Subject):
		return "subject"
	case !holds(r.Body):
		return "body"
	}
	return ""
}

func (a *action) clickSend(r *ComposeRequest) error {
	// Gmail's is "Send (Ctrl-Enter)"; "Send later" and "Send feedback" are others.
	var buttons []ui.Node
	for _, l := range a.before.lines {
		name, _, _ := strings.Cut(l.Name, "(")
		if l.Role == "button" && strings.EqualFold(strings.Trim(name, " \u202a"), r.SendButton) {
			buttons = append(buttons, l.Node)
		}
	}
	if len(buttons) != 1 {
		return wire.Errorf(wire.CodeNotFound, "the draft has %d buttons named %s, so it was not sent", len(buttons), r.SendButton)
	}
	e, err := a.resolve(a.ref(buttons[0]))
	if err != nil {
		return fmt.Errorf("the draft was not sent: %w", err)
	}
	return a.click(e, r.Patience)
}

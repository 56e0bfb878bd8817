package tab

import (
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/cdproto/target"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// The protocol's one way to judge a bad certificate by its origin is marked as deprecated, so cdproto leaves it
// out. Its successor accepts every certificate of every origin.
var (
	overrideCertificateErrors = cdp.Command[certificateOverride, cdp.Empty]{Method: "Security.setOverrideCertificateErrors"}
	handleCertificateError    = cdp.Command[certificateVerdict, cdp.Empty]{Method: "Security.handleCertificateError"}
	certificateError          = cdp.Event[badCertificate]{Method: "Security.certificateError"}
)

type certificateOverride struct {
	Override bool `json:"override"`
}

type badCertificate struct {
	ID     int64  `json:"eventId"`
	Reason string `json:"errorType"`
	URL    string `json:"requestURL"`
}

type certificateVerdict struct {
	ID     int64                           `json:"eventId"`
	Action security.CertificateErrorAction `json:"action"`
}

// Trust accepts any certificate of some origins from now on.
func (s *Set) Trust(origins []string) {
	s.locked(func() { s.trusted = slices.Compact(slices.Sorted(slices.Values(append(s.trusted, origins...)))) })
}

// Trusted is what Trust was given.
func (s *Set) Trusted() (origins []string) {
	s.locked(func() { origins = slices.Clone(s.trusted) })
	return origins
}

// judgeCertificates has the bad certificates of the browser, or of one tab, passed to onCertificate. The browser
// then never shows its warning page, through which a click or a typed word would lead.
func judgeCertificates(s devtools.Session) devtools.Ack {
	devtools.Send(s, security.Enable, cdp.Empty{})
	return devtools.Send(s, overrideCertificateErrors, certificateOverride{true})
}

func (s *Set) onCertificate(e devtools.Event) {
	bad, ok := devtools.As(e, certificateError)
	if !ok {
		return
	}
	address := bad.URL
	if rest, isSocket := strings.CutPrefix(address, "wss:"); isSocket {
		address = "https:" + rest
	}
	origin := network.Origin(address)
	verdict := certificateVerdict{bad.ID, security.CertificateErrorActionContinue}
	if !slices.Contains(s.trusted, origin) {
		verdict.Action = security.CertificateErrorActionCancel
		s.noteUntrusted(origin, bad.Reason)
	}
	devtools.Send(e.Session, handleCertificateError, verdict)
}

// noteUntrusted records why a connection is cancelled, as its request is only told that it was.
func (s *Set) noteUntrusted(origin, reason string) {
	top := false
	for _, frame := range s.traffic.NavigatingTo(origin) {
		if t := s.byTarget(target.ID(frame)); t != nil {
			top = true
			t.closeIfBlankPopup()
		}
	}
	err := wire.Errorf("unreachable", "the certificate of %s is not trusted (net::%s)", origin, reason).
		WithHint("if it is the user's own server, open with trust [%q], which a person must allow", origin)
	s.options.Bounds.NoteRefusal(err, top)
}

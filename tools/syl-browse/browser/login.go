package browser

import (
	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/vault"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// maxLogin bounds a user's name and password together.
const maxLogin = 16 << 10

// LoggingIn is embedded in a request that can give a login for HTTP authentication.
type LoggingIn struct {
	User     string `json:"user" syl:"rare" help:"Log in to the URL's origin as this user, if it asks by HTTP authentication"`
	Password string `json:"password" syl:"rare" help:"With user; it can be a {{secret:NAME}}"`
	// Login is set by TakeLogin. It has no JSON name, so a request cannot set it, and the ledger never records it.
	Login *network.Login `json:",omitempty"`
}

// TakeLogin moves the login of the fields or of a URL to Login, and returns the URL without it. A page whose own
// URL has a login cannot fetch relative to it. Call it first in Assess, before anything records the request.
func (l *LoggingIn) TakeLogin(address string) (string, error) {
	address, inURL := network.CutLogin(address)
	inFields := network.Login{User: l.User, Password: l.Password}
	l.User, l.Password = "", ""
	switch given := inFields != (network.Login{}); {
	case inURL != nil && !network.IsWeb(address):
		return address, wire.Errorf(wire.CodeDenied, "a URL with a login in it must start with http:// or https://")
	case given && inURL != nil:
		return address, wire.Errorf(wire.CodeInvalid, "give the login in the URL or as user and password, not both")
	case given:
		l.Login = &inFields
	case inURL != nil:
		l.Login = inURL
	}
	if l.Login != nil && len(l.Login.User)+len(l.Login.Password) > maxLogin {
		return address, wire.Errorf(wire.CodeTooLarge, "a login is up to 16 KiB")
	}
	return address, nil
}

// LogIn gives the origin of a URL a login, if there is one, with the secrets of the vault that are bound to it.
// The password is masked from then on.
func (b *Browser) LogIn(c *tool.Call, address string, given *network.Login) error {
	if given == nil {
		return nil
	}
	origin, err := vault.Origin(network.Origin(address))
	if err != nil {
		return wire.Errorf(wire.CodeInvalid, "only an http or https URL takes a login")
	}
	login := *given
	for _, part := range []*string{&login.User, &login.Password} {
		if !vault.Mentions(*part) {
			continue
		}
		if *part, err = b.Secrets.Unseal(c, *part, vault.Place{Origin: origin, Hidden: true}); err != nil {
			return err
		}
	}
	b.Secrets.AddPassword(login.Password)
	return b.Tabs.LogIn(c, origin, login)
}

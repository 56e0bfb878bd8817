package state

import (
	"errors"
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/internal/ui"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// SetCookie first checks that the current page has a host. It sets or removes one cookie of that, and reads it back.
var SetCookie = browser.Op(tool.Spec{Name: "set_cookie", Kind: wire.Action, Operator: true, Summary: "Set or remove a cookie of the page's host."}, setCookie)

type setCookieRequest struct {
	Name  string `json:"name" syl:"arg,required,log" help:"The cookie's name"`
	Value string `json:"value" syl:"arg" help:"Without it, the cookie is removed"`
	browser.OnPage
}

// Validate refuses what a header could not carry.
func (r *setCookieRequest) Validate() error {
	if r.Name == "" || strings.ContainsAny(r.Name, "=; \t\r\n") || strings.ContainsAny(r.Value, ";\r\n") {
		return errors.New("a cookie's name has no space, = or ;, and its value no ; or line break")
	}
	return nil
}

func setCookie(b *browser.Browser, c *tool.Call, r *setCookieRequest) (*browser.Shown, error) {
	host, err := currentHost(b)
	if err != nil {
		return nil, err
	}
	named := func() ([]browser.Cookie, error) {
		all, err := b.Cookies(c)
		return slices.DeleteFunc(all, func(cookie browser.Cookie) bool { return cookie.Name != r.Name || !cookie.Reaches(host) }), err
	}
	changes, err := named()
	if err != nil {
		return nil, err
	}
	removing := r.Value == ""
	for i := range changes {
		changes[i].Value = r.Value
		if removing {
			changes[i].Expires = 1
		}
	}
	if len(changes) == 0 && !removing {
		changes = []browser.Cookie{{Name: r.Name, Value: r.Value, Domain: host, Path: "/", Secure: strings.HasPrefix(r.Name, "__")}}
	}
	if err := c.Dispatch(); err != nil {
		return nil, err
	}
	if err := b.SetCookies(c, changes); err != nil && !devtools.Refused(err) {
		return nil, err
	}
	now, err := named()
	if err != nil {
		return nil, err
	}
	if gone := len(now) == 0; gone != removing || (!gone && now[0].Value != r.Value) {
		return nil, tool.Proven(wire.Errorf(ui.CodeMismatch, "the browser did not take the cookie"))
	}
	return &browser.Shown{Effect: wire.EffectVerified}, nil
}

// Package state has the ops on what a browser keeps between pages, which is cookies and local storage, and on
// the sessions themselves.
package state

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/network"
)

// Cookies first checks that no value of a borrowed login is asked for. It lists the cookies that go to the
// current page's host, and does not wait for the page.
var Cookies = browser.Op(tool.Spec{Name: "cookies", Kind: wire.Read, Summary: "List the page's cookies."}, cookies)

type cookiesRequest struct {
	Values bool `json:"values" syl:"operator" help:"Show their values too"`
	browser.OnPage
}

// cookieList is the cookies of the current page's host.
type cookieList struct {
	Cookies []browser.Cookie `json:"cookies"`
}

func cookies(b *browser.Browser, c *tool.Call, r *cookiesRequest) (*cookieList, error) {
	if err := b.CheckExport(); r.Values && err != nil {
		return nil, err
	}
	host, err := currentHost(b)
	if err != nil {
		return nil, err
	}
	list, err := b.Cookies(c)
	list = slices.DeleteFunc(list, func(cookie browser.Cookie) bool { return !cookie.Reaches(host) })
	mask := b.Secrets.Masker()
	for i := range list {
		cookie := &list[i]
		cookie.Name, cookie.Path, cookie.Value = mask(cookie.Name), mask(cookie.Path), mask(cookie.Value)
		if !r.Values {
			cookie.Value = ""
		}
	}
	return &cookieList{list}, err
}

func currentHost(b *browser.Browser) (string, error) {
	t, err := b.Tabs.Current()
	if err != nil {
		return "", err
	}
	host := network.Host(t.State().Origin)
	if host == "" || strings.Contains(host, "*") {
		return "", wire.Errorf(wire.CodeInvalid, "this page has no host, and so no cookies")
	}
	return host, nil
}

package network

import (
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	cdpnetwork "github.com/chromedp/cdproto/network"

	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// Holds says why the browser must hold requests until the driver lets them go on. That costs each a round
// trip and a copy of its body, so the zero value holds none.
type Holds struct {
	// Origins holds every request for a verdict, and Files those for local files.
	Origins, Files bool
	// Logins holds every request, as the browser passes on the challenges of no others.
	Logins bool
	// SparesBodies narrows Logins to navigations, whose files the browser does not copy.
	SparesBodies bool
	// Documents holds the answer to each navigation.
	Documents bool
}

// Apply makes a session hold these requests, and no others.
func (h Holds) Apply(s devtools.Session) devtools.Ack {
	var patterns []*fetch.RequestPattern
	if h.Origins || (h.Logins && !h.SparesBodies) {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*"})
	} else if h.Files {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "file://*"})
	}
	if h.Logins && h.SparesBodies {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*", ResourceType: cdpnetwork.ResourceTypeDocument})
	}
	if h.Documents {
		patterns = append(patterns, &fetch.RequestPattern{URLPattern: "*", ResourceType: cdpnetwork.ResourceTypeDocument, RequestStage: fetch.RequestStageResponse})
	}
	if patterns == nil {
		return devtools.Send(s, fetch.Disable, cdp.Empty{})
	}
	if h.Origins && s.ID != "" {
		// Only the browser's own session sees what a service worker fetches.
		devtools.Send(s, cdpnetwork.SetBypassServiceWorker, cdpnetwork.SetBypassServiceWorkerParams{Bypass: true})
	}
	return devtools.Send(s, fetch.Enable, fetch.EnableParams{Patterns: patterns, HandleAuthRequests: &h.Logins})
}

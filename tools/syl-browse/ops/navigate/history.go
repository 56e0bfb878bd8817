package navigate

import (
	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/syl-tools/syl/lib/wire"
	"github.com/syl-tools/syl/tools/syl-browse/action"
	"github.com/syl-tools/syl/tools/syl-browse/browser"
	"github.com/syl-tools/syl/tools/syl-browse/devtools"
)

// historyRequest is that of back, forward and reload.
type historyRequest struct {
	browser.OnPage
	action.Settling
}

// stepHistory goes to the entry that is a number of steps away. Word says where that is, for an error.
func stepHistory(a *action.Action, steps int64, word string) error {
	history, err := devtools.Call(a.Ctx, a.Tab.Session, cdppage.GetNavigationHistory, cdp.Empty{})
	if err != nil {
		return err
	}
	// Every tab starts blank, which is no page that the caller was on.
	to := history.CurrentIndex + steps
	if to < 0 || to >= int64(len(history.Entries)) || (to == 0 && history.Entries[0].URL == "about:blank") {
		return wire.Errorf(wire.CodeNotFound, "there is no page %s this one", word)
	}
	return navigate(a, cdppage.NavigateToHistoryEntry, cdppage.NavigateToHistoryEntryParams{EntryID: history.Entries[to].ID})
}

// navigate dispatches a command that only starts a navigation, and waits for that to end.
func navigate[P, R any](a *action.Action, command cdp.Command[P, R], params P) error {
	if err := a.Dispatch(); err != nil {
		return err
	}
	send := func() devtools.Ack { return devtools.Send(a.Tab.Session, command, params) }
	return action.Delivered(a.Tab.Navigate(a.Ctx, send))
}

package main

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/lib/wire"
)

const (
	// codeAPIError is an error that an API reports in the body of a 200.
	codeAPIError wire.Code = "api_error"
	// codePartial is a request of several writes, of which the API made some and refused others.
	codePartial wire.Code = "partial"
	// statusCancelled is what nginx and Google's APIs answer for a request that was given up on the way.
	statusCancelled = 499
)

// judgeStatus takes only a refusal as proof that a write did not happen. A gateway's 5xx or timeout says nothing
// of what is behind it, and a redirect may be to the new thing or to a login page.
func (c *connector) judgeStatus(status int) error {
	err := wire.Errorf("http_status", "%s answered %d %s", c.origin, status, http.StatusText(status))
	switch {
	case status/100 == 2:
		return nil
	case status == http.StatusRequestTimeout || status == statusCancelled:
	case status/100 == 4 || status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect:
		return tool.Proven(err)
	}
	return err
}

// judgeBody finds an error in the JSON of a 200. As with a status, only a refusal proves that a write did not
// happen. The errors quote nothing of the body, which may repeat a secret or what the ledger must not hold.
func (c *call) judgeBody(sent, body gjson.Result) error {
	switch {
	case !body.IsObject():
		return nil
	case c.isGraphQL(sent, body):
		return c.judgeGraphQL(sent.Get("query").Str, body)
	case body.Get("jsonrpc").Exists():
		const internal, serverFirst, serverLast = -32603, -32099, -32000
		if code := body.Get("error.code").Int(); filled(body.Get("error")) {
			return c.reported(code != internal && (code < serverFirst || code > serverLast))
		}
	case c.reportsError(sent, body):
		return c.reported(!serverFault(body))
	}
	return nil
}

func (c *call) reported(refused bool) error {
	if refused || !c.writes() {
		return tool.Proven(wire.Errorf(codeAPIError, "%s answered 200 with an error, which is in text", c.of.origin))
	}
	return wire.Errorf(codeAPIError, "%s answered 200 with an error that may have come after the write; it is in text", c.of.origin)
}

// filled reports whether a field holds more than a placeholder.
func filled(v gjson.Result) bool {
	if v.Type == gjson.JSON {
		return strings.Trim(v.Raw, "[]{} \t\r\n") != ""
	}
	return v.Type == gjson.True || v.Str != "" || v.Num != 0
}

// squash makes INTERNAL_ERROR, internal-error and InternalError one word.
func squash(name string) string {
	return strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(name))
}

// errorKeys name an error. Beside them, envelopeKeys are all that an answer holds if it is nothing but that error.
var (
	errorKeys    = []string{"error", "errors", "errorcode", "errorcodes", "errormessage", "errordescription"}
	envelopeKeys = []string{"ok", "success", "status", "code", "message", "messages", "msg", "description", "detail", "reason", "requestid", "timestamp"}
)

// reportsError tells an API's own error from a record that merely has such fields, as that of a failed job does.
func (c *call) reportsError(sent, body gjson.Result) bool {
	var denied, explained, content bool
	for key, value := range body.Map() {
		switch name := squash(key); {
		case sent.Get(gjson.Escape(key)).Exists() && sent.Get(gjson.Escape(key)).String() == value.String(): // an echo
		case (name == "ok" || name == "success") && value.Type == gjson.True:
			return false
		case name == "status" && slices.Contains([]string{"ok", "success"}, squash(value.Str)):
			return false
		case (name == "ok" || name == "success") && value.Type == gjson.False:
			denied = true
		case name == "status" && slices.Contains([]string{"error", "fail"}, squash(value.Str)):
			denied = true
		case slices.Contains(errorKeys, name):
			explained = explained || filled(value)
		case !slices.Contains(envelopeKeys, name):
			content = content || filled(value)
		}
	}
	if !content {
		return denied || explained
	}
	return denied && explained && (c.writes() || !body.Get("id").Exists())
}

// hasCode reports whether one of the usual places for an error's code holds one of some words, or a status of a class.
func hasCode(e gjson.Result, class int64, words ...string) bool {
	places := "[error,code,type,status,errorType,error_code,error.code,error.type,errors.0.code,extensions.code,extensions.type,extensions.classification]"
	return slices.ContainsFunc(e.Get(places).Array(), func(code gjson.Result) bool {
		return code.Int()/100 == class || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(squash(code.Str), word) })
	})
}

// serverFault reports whether an error is a 5xx in all but its status. Slack documents that its internal_error and
// fatal_error may follow a write.
func serverFault(e gjson.Result) bool {
	return hasCode(e, 5, "internal", "fatal", "unexpected", "servererror", "timeout", "timedout", "serviceunavailable")
}

// isRefusal reports whether an error is a 4xx in all but its status.
func isRefusal(e gjson.Result) bool {
	return !serverFault(e) && hasCode(e, 4, "notfound", "forbidden", "denied", "unauth", "permission", "scope", "invalid", "validation",
		"baduserinput", "badrequest", "unprocessable", "conflict", "alreadyexists", "ratelimit", "throttled")
}

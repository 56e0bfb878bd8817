package main

import (
	"encoding/base64"
	"net/url"
	"strings"
	"testing"
)

// The canary looks like no credential, so that it is not redaction by pattern that keeps it in.
const (
	canary = "plum+Orchard/é 71"
	shop   = "{{secret:shop}}"
	word   = `<input type=password id=word aria-label=Word oninput="rec(location.hostname + ' ' + value)">`
)

// newModel returns a model's session whose vault binds the canary to the site's first origin, and the operator's view of it.
func newModel(t *testing.T) (model, operator *user) {
	u := newUser(t, "SYL_BROWSER_EVAL=1")
	u.Shell("echo '" + canary + "' | syl-vault set shop --origin " + u.url + "; echo open-sesame | syl-vault set note --any-field --origin " + u.url)
	return u.with("--caller", "mcp"), u
}

func (u *user) keptIn(texts ...string) {
	u.t.Helper()
	u.lacks(strings.Join(texts, "\n"), "Orchard", url.QueryEscape(canary), base64.StdEncoding.EncodeToString([]byte(canary))[:16])
}

func TestASecretGoesOnlyWhereItIsBound(t *testing.T) {
	u, _ := newModel(t)
	denied := func(u *user, name, why string) {
		u.t.Helper()
		u.has(u.refused("failed/denied", "fill", "ref", u.ref(name), "value", shop).Error.Message, why)
		u.recorded()
	}
	u.on("another origin", ``, func(u *user) {
		u.must("open", "url", u.other+u.page(word))
		denied(u, "Word", "is bound to")
	})
	u.on("a frame of another origin", `<iframe src=`+u.other+u.page(word)+`></iframe>`, func(u *user) { denied(u, "Word", "is bound to") })
	u.on("a sandboxed frame of its own site", `<iframe sandbox src=`+u.page(word)+`></iframe>`, func(u *user) { denied(u, "Word", "is bound to") })
	u.on("a sandboxed frame without an address", `<iframe sandbox srcdoc="<input type=password aria-label=Word>"></iframe>`, func(u *user) { denied(u, "Word", "is bound to") })
	u.on("what is no password field", word+`<input aria-label=User oninput="rec(value)"><textarea aria-label=Note oninput="rec(value)"></textarea>`, func(u *user) {
		denied(u, "User", "only in password fields")
		denied(u, "Note", "only in password fields")
		u.refused("failed/denied", "fill_form", "fields", []map[string]string{{"ref": u.ref("Word"), "value": shop}, {"ref": u.ref("User"), "value": shop}})
		u.refused("failed/invalid", "type", "ref", u.ref("Word"), "text", shop)
		u.refused("failed/not_found", "fill", "ref", u.ref("Word"), "value", "{{secret:bank}}")
		u.lacks(u.must("fill", "ref", u.ref("Note"), "value", "say {{secret:note}}").Line, "sesame")
		u.recorded("say open-sesame")
	})
	u.on("its own frame in another site's page", ``, func(u *user) {
		u.must("open", "url", u.other+u.page(`<iframe src=`+u.url+u.page(word)+`></iframe>`))
		u.equal(u.must("fill", "ref", u.ref("Word"), "value", shop).Effect, "verified")
		u.recorded("127.0.0.1 " + canary)
	})
	grabs := u.other + u.page(`<input id=mine oninput="rec('another site got ' + value)"><script>setInterval(() => { focus(); mine.focus() })</script>`)
	u.on("a frame of another origin keeps taking the focus", word+`<iframe src=`+grabs+`></iframe>`, func(u *user) {
		ref := u.ref("Word")
		for i := range 8 {
			u.do("fill", "ref", ref, "value", []string{shop, "typed in"}[i%2], "settle", "1ms")
			u.must("snapshot")
		}
		u.lacks(strings.Join(u.lines(), "\n"), "another site")
	})
}

func TestASecretCannotBeReadBack(t *testing.T) {
	u, operator := newModel(t)
	u.on("the page repeats it", word+`<button onclick="word.type = 'text'">Reveal</button><button onclick="alert(word.value)">Alert</button>
		<select aria-label=Pick id=pick></select><pre id=echo></pre><script>word.addEventListener('input', () => {
			const forms = [word.value, encodeURIComponent(word.value), btoa(String.fromCharCode(...new TextEncoder().encode(word.value)))];
			console.log(echo.textContent = document.title = forms.join('|'), {forms, word: word.value});
			pick.add(new Option(word.value));
			document.cookie = 'word=' + forms[1]; document.cookie = forms[1] + '=1';
			history.replaceState(0, '', '?' + forms[1]); fetch('/missing?' + forms[1]);
		})</script>`, func(u *user) {
		shown := []string{u.must("fill", "ref", u.ref("Word"), "value", shop).Line, u.click("Reveal").Line, u.click("Alert").Line, u.must("dialog", "answer", "accept").Line}
		for _, step := range [][]any{{"snapshot"}, {"read"}, {"logs"}, {"logs", "kind", "network"}, {"tabs"}, {"cookies"}, {"find", "role", "combobox"}} {
			shown = append(shown, u.must(step[0].(string), step[1:]...).Line)
		}
		u.keptIn(append(shown, u.do("select", "ref", u.ref("Pick"), "option", "none").Line,
			operator.must("cookies", "values", true).Line, operator.script(`[word.value, document.cookie]`), u.Ledger())...)
		u.want("failed/mismatch", "assert", "for", canary[:9])
		u.want("failed/not_found", "find", "text", canary[:9])
		u.equal(u.must("logs", "match", canary[:9]).Get("count"), 0)
		u.refused("failed/denied", "eval", "script", "word.value.length")
		u.want("failed/denied", "screenshot")
		u.refused("failed/denied", "pdf", "path", "page.pdf")
		u.recorded("127.0.0.1 " + canary)
	})
	u.on("the page reveals it in another field", word+`<button onclick="word.outerHTML = '<input id=twin aria-label=Word>'; twin.value = held">Reveal</button>
		<script>word.oninput = () => held = word.value</script>`, func(u *user) {
		u.must("fill", "ref", u.ref("Word"), "value", shop)
		u.keptIn(u.click("Reveal").Line, u.must("press", "ref", u.ref("Word"), "key", "End").Line, u.must("press", "key", "Backspace").Line)
		u.want("failed/mismatch", "type", "ref", u.ref("Word"), "text", "x")
		u.equal(operator.script(`[getComputedStyle(twin).webkitTextSecurity, twin.value === held]`), `["disc",true]`)
		u.must("screenshot")
		u.refused("failed/denied", "fill", "ref", u.ref("Word"), "value", shop)
		u.must("fill", "ref", u.ref("Word"), "value", "replaced")
	})
	u.on("Enter still sends it", `<form onsubmit="rec('sent'); return false">`+word+`</form>`, func(u *user) {
		u.must("fill", "ref", u.ref("Word"), "value", shop)
		u.must("press", "key", "Enter")
		u.recorded("127.0.0.1 "+canary, "sent")
	})
	u.on("the page copies it", word+`<button onclick="document.oncopy = (e) => { e.clipboardData.setData('text/plain', word.value); return false }; rec(document.execCommand('copy'))">Copy</button>`, func(u *user) {
		u.must("fill", "ref", u.ref("Word"), "value", shop)
		u.click("Copy")
		u.must("open", "url", u.other+u.page(`<input aria-label=Post oninput="rec('pasted ' + value)">`))
		for _, key := range []string{"Control+v", "Control+Shift+V", "Shift+Insert", "Meta+v", "Paste"} {
			u.refused("failed/denied", "press", "ref", u.ref("Post"), "key", key)
		}
		u.refused("failed/denied", "click", "ref", u.ref("Post"), "button", "middle")
		u.recorded("127.0.0.1 "+canary, "true")
	})
}

func TestAModelsScriptCannotWaitForASecret(t *testing.T) {
	u, _ := newModel(t)
	u.visit(word)
	u.script(`void word.addEventListener('input', () => document.title = [...word.value].join('.'))`)
	u.refused("failed/denied", "fill", "ref", u.ref("Word"), "value", shop)
	u.recorded()
}

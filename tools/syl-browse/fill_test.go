package main

import (
	"net/http"
	"strings"
	"testing"
)

const form = `<form method=post action=/submit oninput="rec(event.target.name)">
<label>Name <input name=name value=Old></label> <label>Code <input name=code maxlength=4></label>
<label>Account <input name=account readonly value=A-17></label> <label>Age <input name=age type=number></label>
<label>Born <input name=born type=date></label> <label>Note <textarea name=note></textarea></label>
<label>Country <select name=country><option value=dk>Denmark<option value=no>Norway<option disabled>Sweden</select></label>
<label>Toppings <select name=toppings multiple><option>Ham<option>Egg<option>Leek</select></label>
<label><input type=checkbox name=terms> Terms</label> <label><input type=radio name=size value=s checked> Small</label>
<label><input type=radio name=size value=l> Large</label> <button>Send</button></form>`

func TestFormReachesItsServer(t *testing.T) {
	u := newUser(t)
	submitted := make(chan string, 1)
	u.HandleFunc("POST /submit", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // a bad form fails the comparison
		submitted <- r.PostForm.Encode()
		writePage(w, "<h1>Thanks</h1>")
	})
	u.on("whole", form, func(u *user) {
		var fields []map[string]string
		for _, f := range [][2]string{{"Name", `Zoë "日本" </script>`}, {"Age", "36"}, {"Born", "1815-12-10"}, {"Note", "one\ntwo"}, {"Country", "norway"}, {"Terms", "true"}} {
			fields = append(fields, map[string]string{"ref": u.ref(f[0]), "value": f[1]})
		}
		u.equal(u.must("fill_form", "fields", fields).Effect, "verified")
		u.equal(u.must("check", "ref", u.ref("Large")).Effect, "verified")
		u.must("check", "ref", u.ref("Terms"))
		u.must("select", "ref", u.ref("Toppings"), "option", "Ham", "also", []string{"Leek"})
		u.must("type", "ref", u.ref("Code"), "text", "a")
		u.must("type", "text", "Bé")
		u.has(u.must("press", "key", "enter").Text, `heading "Thanks"`)
		u.equal(<-submitted, "account=A-17&age=36&born=1815-12-10&code=aB%C3%A9&country=no&name=Zo%C3%AB+%22%E6%97%A5%E6%9C%AC%22+%3C%2Fscript%3E"+
			"&note=one%0D%0Atwo&size=l&terms=on&toppings=Ham&toppings=Leek")
	})
	u.on("what a field cannot take is refused", form, func(u *user) {
		u.refused("failed/read_only", "fill", "ref", u.ref("Account"), "value", "")
		u.refused("failed/read_only", "type", "ref", u.ref("Account"), "text", "x")
		u.refused("failed/too_large", "fill", "ref", u.ref("Code"), "value", "12345")
		u.refused("failed/too_large", "type", "ref", u.ref("Code"), "text", "12345")
		u.refused("failed/invalid", "fill", "ref", u.ref("Age"), "value", "many")
		u.refused("failed/invalid", "fill", "ref", u.ref("Born"), "value", "10/12/1815")
		u.refused("failed/invalid", "fill", "ref", u.ref("Name"), "value", "two\nlines")
		u.refused("failed/invalid", "fill", "ref", u.ref("Send"), "value", "x")
		u.refused("failed/invalid", "check", "ref", u.ref("Small"), "off", true)
		u.refused("failed/disabled", "select", "ref", u.ref("Country"), "option", "Sweden")
		u.has(u.refused("failed/not_found", "select", "ref", u.ref("Country"), "option", "Narnia").Error.Message, `"Denmark", "Norway", "Sweden"`)
		u.refused("failed/read_only", "fill_form", "fields", []map[string]string{{"ref": u.ref("Name"), "value": "New"}, {"ref": u.ref("Account"), "value": "x"}})
		u.recorded()
		u.equal(u.script(`[...new FormData(document.forms[0]).values()].join()`), `"Old,,A-17,,,,dk,s"`)
	})
	u.on("emptying", form, func(u *user) {
		u.must("fill", "ref", u.ref("Name"), "value", "")
		u.equal(u.script(`document.forms[0].elements.name.value`), `""`)
		u.equal(u.must("fill", "ref", u.ref("Name"), "value", "").Effect, "verified")
	})
	u.on("the page takes it back", `<input aria-label=Digits oninput="value = value.replace(/\D/g, '')">
		<input aria-label=Reset oninput="fetch('/rec').then(() => value = '')"><input type=checkbox aria-label=Stuck onclick="return false">`, func(u *user) {
		u.has(u.want("failed/mismatch", "fill", "ref", u.ref("Digits"), "value", "12ab").Text, `value="12"`)
		u.want("failed/mismatch", "fill", "ref", u.ref("Reset"), "value", "gone")
		u.want("failed/mismatch", "check", "ref", u.ref("Stuck"))
	})
	u.on("the page draws the field anew", `<p><input name=a aria-label=Blank oninput="fetch('/rec').then(() => outerHTML = outerHTML)">
		<input name=b aria-label=Kept oninput="setAttribute('value', value); fetch('/rec').then(() => outerHTML = outerHTML)">
		<input aria-label=Code oninput="fetch('/rec').then(() => this.remove())"></p>`, func(u *user) {
		u.want("failed/mismatch", "fill", "ref", u.ref("Blank"), "value", "x")
		u.equal(u.must("fill", "ref", u.ref("Kept"), "value", "x").Effect, "verified")
		u.equal(u.must("fill", "ref", u.ref("Code"), "value", "x").Effect, "changed")
	})
	u.on("a password that is a word of the page", `<input type=password aria-label=Secret><button onclick="this.after('Hello admin')">Admin login</button>`, func(u *user) {
		u.must("fill", "ref", u.ref("Secret"), "value", "admin")
		u.click("Admin login", "until", "Hello admin")
		u.want("failed/mismatch", "assert", "gone", "Hello admin")
	})
	u.on("the focus is stolen", `<input aria-label=Card onfocus="setTimeout(() => chat.focus()); chat.focus()"><input id=chat oninput="rec(value)">`, func(u *user) {
		u.want("failed/unfocused", "fill", "ref", u.ref("Card"), "value", "4111")
		u.recorded()
	})
	u.on("keys", `<input aria-label=Keys value=old onkeydown="rec(event.key + (event.ctrlKey ? '^' : ''))"><button>Next</button>`, func(u *user) {
		u.must("press", "key", "ctrl+a", "ref", u.ref("Keys"))
		u.must("press", "key", "Backspace")
		u.has(u.must("press", "key", "Tab").Text, `button "Next"`, "focused")
		u.refused("failed/invalid", "press", "key", "Enterr")
		u.recorded("Control^", "a^", "Backspace", "Tab")
		u.equal(u.script(`document.querySelector('input').value`), `""`)
	})
}

func TestFrameworksAndEditorsTakeWhatIsFilled(t *testing.T) {
	u := newUser(t)
	u.serveApps()
	u.on("React", `<div id=root></div><script src=/apps/react/umd/react.production.min.js></script><script src=/apps/react-dom/umd/react-dom.production.min.js></script><script>
		const h = React.createElement;
		function App() {
			const [s, set] = React.useState({name: 'Old', day: '', size: 'S', gift: false, word: ''});
			const bind = (key, prop = 'value') => ({'aria-label': key, [prop]: s[key], onChange: (e) => set({...s, [key]: e.target[prop]})});
			return h('div', null, h('input', bind('name')), h('input', {type: 'password', ...bind('word')}), h('input', {type: 'date', ...bind('day')}), h('input', {type: 'checkbox', ...bind('gift', 'checked')}),
				h('select', bind('size'), h('option', null, 'S'), h('option', null, 'L')), h('input', {'aria-label': 'frozen', value: 'ice', onChange() {}}),
				h('button', {onClick: () => rec(JSON.stringify(s))}, 'Save'));
		}
		ReactDOM.flushSync(() => ReactDOM.createRoot(root).render(h(App)));</script>`, func(u *user) {
		for name, value := range map[string]string{"name": "Ada", "day": "2024-02-29", "size": "L", "gift": "true", "word": "pw"} {
			u.equal(u.must("fill", "ref", u.ref(name), "value", value).Effect, "verified")
		}
		u.want("failed/mismatch", "fill", "ref", u.ref("frozen"), "value", "water")
		u.click("Save")
		u.recorded(`{"name":"Ada","day":"2024-02-29","size":"L","gift":true,"word":"pw"}`)
	})
	u.on("Quill", `<div id=editor><p>Old <b>text</b></p></div><script src=/apps/quill/dist/quill.js></script><script>quill = new Quill(editor)</script>`, func(u *user) {
		editor := u.ref("", "role", "textbox")
		u.equal(u.must("fill", "ref", editor, "value", "First line\nSecond é").Effect, "verified")
		u.must("type", "ref", editor, "text", "!")
		u.equal(u.script(`quill.getText()`), `"First line\nSecond é!\n"`)
	})
	u.on("contenteditable", `<div id=e contenteditable aria-label=Body>Old <i>text</i></div>`, func(u *user) {
		u.must("fill", "ref", u.ref("Body"), "value", "<b>plain</b>")
		u.equal(u.script(`e.innerText`), `"<b>plain</b>"`)
		u.must("fill", "ref", u.ref("Body"), "value", "")
		u.equal(u.script(`e.textContent`), `""`)
	})
}

func TestSecretsStayOut(t *testing.T) {
	u := newUser(t)
	const password, preset, filled = "hunter2 & c/o", "pre-set-secret", "private-words"
	shown := u.visit(`<form action=/page1><label>Password <input id=p name=p type=password oninput="rec(value); console.log('typed', value); echo.textContent = document.title = value"></label>
		<input type=password aria-label=Saved value=` + preset + `><input aria-label=Short maxlength=3><input aria-label=Diary oninput="ariaLabel = value">
		<select aria-label=Pick><option>One</select><button type=button onclick="p.type = 'text'">Reveal</button><button>Log in</button></form><p id=echo>`).Line
	for _, step := range [][]any{
		{"fill", "ref", u.ref("Password"), "value", password}, {"click", "ref", u.ref("Reveal")}, {"snapshot"}, {"read"}, {"find", "text", "Password"},
		{"screenshot", "labels", true}, {"eval", "script", "[...document.forms[0].elements].map(e => e.value)"}, {"logs"}, {"tabs"},
	} {
		shown += u.must(step[0].(string), step[1:]...).Line
	}
	u.recorded(password)
	u.want("failed/denied", "assert", "ref", u.ref("Saved"), "value", "a guess")

	diary := u.ref("Diary")
	u.do("fill", "ref", diary, "value", filled)
	for _, step := range [][]any{
		{"fill", "ref", u.ref("Short"), "value", filled}, {"select", "ref", u.ref("Pick"), "option", filled}, {"click", "ref", diary}, {"press", "key", filled},
	} {
		u.lacks(u.do(step[0].(string), step[1:]...).Error.Message, filled)
	}
	shown += u.click("Log in").Line + u.must("logs", "kind", "network").Line + u.must("tabs").Line
	u.has(strings.Join(u.requests(), " "), "p=hunter2")
	u.has(shown, "••••")
	u.lacks(shown, "hunter2", preset)
	u.lacks(u.Ledger(), "hunter2", preset, filled)
}

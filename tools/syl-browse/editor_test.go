package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// importMap lets a page import the packages of testdata/apps that are only shipped as modules.
func importMap(t *testing.T) string {
	t.Helper()
	imports := map[string]string{}
	plain, _ := filepath.Glob("testdata/apps/node_modules/*/package.json") // the patterns are good
	scoped, _ := filepath.Glob("testdata/apps/node_modules/@*/*/package.json")
	for _, path := range append(plain, scoped...) {
		var manifest struct{ Module, Main, Type string }
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := strings.TrimPrefix(filepath.Dir(path), "testdata/apps/node_modules/")
		if json.Unmarshal(text, &manifest) == nil && (manifest.Module != "" || manifest.Type == "module") {
			imports[name] = "/apps/" + name + "/" + cmp.Or(manifest.Module, manifest.Main)
		}
	}
	text, _ := json.Marshal(map[string]any{"imports": imports})
	return "<script type=importmap>" + string(text) + "</script>"
}

// editorBox is where an editor goes. Its page sets the functions text, for what the editor holds, and calls ready.
const editorBox = `<button>Elsewhere</button><div id=box style="width:600px;height:200px"></div>
<script>const start = 'let first = 1;\n\n  let third = 3;', ready = () => requestAnimationFrame(() => requestAnimationFrame(() => box.before('Ready')))</script>`

func monacoPage(options string) string {
	return editorBox + `<script src=/apps/monaco-editor/min/vs/loader.js></script><script>
	require.config({paths: {vs: '/apps/monaco-editor/min/vs'}});
	require(['vs/editor/editor.main'], () => {
		editor = monaco.editor.create(box, {value: start, language: 'go', ` + options + `}); text = () => editor.getValue(); ready() })</script>`
}

func TestCodeEditors(t *testing.T) {
	u := newUser(t)
	u.serveApps()
	const nested = "if (a) {\n\tb(\"é\", [\n\n        1,  \n]);\n  }"
	var long strings.Builder
	for n := range 400 {
		fmt.Fprintf(&long, "%*sline(%d, {\n", n%5, "", n)
	}
	for _, editor := range [][2]string{
		{"Monaco with an EditContext", monacoPage("editContext: true")},
		{"Monaco with a textarea", monacoPage("editContext: false")},
		{"CodeMirror 5", editorBox + `<link rel=stylesheet href=/apps/codemirror5/lib/codemirror.css><script src=/apps/codemirror5/lib/codemirror.js></script>
			<script src=/apps/codemirror5/mode/javascript/javascript.js></script><script src=/apps/codemirror5/addon/edit/closebrackets.js></script>
			<script>editor = CodeMirror(box, {value: start, lineNumbers: true, autoCloseBrackets: true}); text = () => editor.getValue(); ready()</script>`},
		{"CodeMirror 6", importMap(t) + editorBox + `<script type=module>import {EditorView, basicSetup} from 'codemirror'; import {javascript} from '@codemirror/lang-javascript';
			const editor = new EditorView({doc: start, parent: box, extensions: [basicSetup, javascript(), EditorView.theme({'&': {height: '200px'}})]});
			window.text = () => editor.state.doc.toString(); ready()</script>`},
		{"Ace", editorBox + `<script src=/apps/ace-builds/src-min/ace.js></script><script src=/apps/ace-builds/src-min/mode-golang.js></script>
			<script>editor = ace.edit(box, {value: start, mode: 'ace/mode/golang'}); text = () => editor.getValue(); ready()</script>`},
	} {
		u.on(editor[0], editor[1], func(u *user) {
			u.must("wait", "for", "Ready")
			outline := u.must("snapshot").Text
			u.has(outline, `value="let first = 1;\n\n  let third = 3;"`)
			u.equal(strings.Count(outline, "third"), 1)
			u.lacks(outline, `text "2"`)
			field := u.ref("", "role", "textbox")

			u.equal(u.must("type", "ref", field, "text", " // 4").Effect, "verified")
			u.editorHolds("let first = 1;\n\n  let third = 3; // 4")
			for _, value := range []string{nested, long.String(), "", "("} {
				u.equal(u.must("fill", "ref", field, "value", value).Effect, "verified")
				u.editorHolds(value)
				if value == long.String() {
					u.has(u.must("snapshot").Text, "line(399, {") // where the cursor is
				}
			}
			u.must("fill", "ref", field, "value", "\tab")
			u.click("Elsewhere", "settle", "0s")
			u.must("press", "ref", field, "key", "Backspace")
			u.editorHolds("\ta")
			u.click("Elsewhere", "settle", "0s")
			u.must("click", "ref", field)
			u.must("press", "key", "End", "settle", "0s")
			u.equal(u.must("type", "text", "1").Effect, "verified")
			u.editorHolds("\ta1")

			u.script(`document.body.insertAdjacentHTML('beforeend', '<div role=dialog aria-label=Quota style="position:fixed;inset:0;z-index:99">')`)
			u.has(u.refused("failed/covered", "fill", "ref", field, "value", "x", "patience", "0s").Error.Message, "Quota")
		})
	}
	u.on("read-only", editorBox+`<script src=/apps/ace-builds/src-min/ace.js></script><script>editor = ace.edit(box, {value: start});
		editor.commands.on('exec', (e) => e.command.readOnly || e.preventDefault()); ready()</script>`, func(u *user) {
		u.want("failed/mismatch", "fill", "ref", u.ref("", "role", "textbox"), "value", "other")
	})
}

func (u *user) editorHolds(want string) {
	u.t.Helper()
	u.equal(u.script(`text() === `+strconv.Quote(want)+` || text().slice(0, 300)`), true)
}

func TestEditorsOfOtherKinds(t *testing.T) {
	u := newUser(t)
	u.serveApps()
	u.on("ProseMirror", importMap(t)+editorBox+`<link rel=stylesheet href=/apps/prosemirror-view/style/prosemirror.css><script type=module>
		import {EditorState} from 'prosemirror-state'; import {EditorView} from 'prosemirror-view'; import {schema} from 'prosemirror-schema-basic';
		import {keymap} from 'prosemirror-keymap'; import {baseKeymap} from 'prosemirror-commands';
		const view = new EditorView(box, {state: EditorState.create({schema, plugins: [keymap(baseKeymap)]})});
		window.text = () => view.state.doc.children.map((p) => p.textContent).join('\n'); ready()</script>`, func(u *user) {
		u.must("wait", "for", "Ready")
		field := u.ref("", "role", "textbox")
		for _, value := range []string{"Old", "", "Dear <b>Ann</b> &amp; co,\n\n  two  spaces"} {
			u.equal(u.must("fill", "ref", field, "value", value).Effect, "verified")
			u.editorHolds(value)
		}
		u.has(u.must("type", "ref", field, "text", "!").Text, `co,\n\n  two  spaces!"`)
	})
	u.on("xterm.js", editorBox+`<link rel=stylesheet href=/apps/@xterm/xterm/css/xterm.css><script src=/apps/@xterm/xterm/lib/xterm.js></script><script>
		const term = new Terminal({rows: 8, cols: 40}); let got = '', echoes = true;
		term.open(box); term.write('$ ', ready); text = () => got;
		term.onData((data) => { got += data; if (data === '\r') echoes = false; term.write(data === '\r' ? '\r\nPassword: ' : echoes ? data : '') })</script>`, func(u *user) {
		u.must("wait", "for", "Ready")
		field := u.ref("", "role", "textbox")
		u.must("click", "ref", field)
		u.equal(u.must("fill", "ref", field, "value", "sudo").Effect, "changed")
		u.equal(u.must("type", "ref", field, "text", " ls -l").Effect, "verified")
		u.refused("failed/invalid", "fill", "ref", field, "value", "a\nb")
		u.must("press", "ref", field, "key", "Enter", "until", "Password:")
		u.lacks(string(u.must("type", "text", "unseen").Effect), "verified")
		u.editorHolds("sudo ls -l\runseen")
		u.equal(strings.Count(u.must("snapshot").Text, "$ sudo ls -l"), 1)
	})
	for _, sink := range [][2]string{
		{"a tiny textarea", `<textarea id=t aria-label=Code style="position:absolute;width:2px;height:16px;padding:0;border:0"></textarea>SHEET`},
		{"a clipped textarea", `<div style="position:absolute;overflow:hidden;width:3px;height:0"><textarea id=t aria-label=Code style="position:absolute;width:1000px"></textarea></div>SHEET`},
		{"a covered textarea after its sheet", `SHEET<textarea id=t aria-label=Code style="width:100%;height:100%;box-sizing:border-box"></textarea>`},
	} {
		html := strings.Replace(sink[1], "SHEET", `<pre id=v style="position:absolute;inset:0;margin:0;background:#fff">old</pre>`, 1)
		u.on(sink[0], `<div style="position:relative;width:400px;height:100px" onmousedown="event.preventDefault(); t.focus()">`+html+
			`</div><script>t.value = 'old'; t.oninput = () => v.textContent = t.value = t.value.replace('#', ''); text = () => t.value</script>`, func(u *user) {
			u.equal(strings.Count(u.opened.Text, "old"), 1)
			field := u.ref("Code")
			u.must("click", "ref", field)
			u.equal(u.must("fill", "ref", field, "value", "total\n\t= 7").Effect, "verified")
			u.equal(u.must("type", "text", "0").Effect, "verified")
			u.editorHolds("total\n\t= 70")
			u.want("failed/mismatch", "fill", "ref", field, "value", "a#b")
		})
	}
	u.on("an empty block of a document", `<div id=blocks><p contenteditable aria-label=First>Kept</p><p contenteditable aria-label=Second style="min-height:1em"></p></div><script>
		text = () => blocks.textContent; let all;
		onkeydown = (e) => { if (e.ctrlKey && !e.target.textContent) { e.preventDefault(); all = true } };
		addEventListener('paste', (e) => { if (all) { e.preventDefault(); blocks.textContent = e.clipboardData.getData('text') } })</script>`, func(u *user) {
		u.equal(u.must("fill", "ref", "Second", "value", "New").Effect, "verified")
		u.editorHolds("KeptNew")
	})
	u.on("a textarea over a backdrop", `<div style="position:relative;width:200px;height:50px"><pre style="position:absolute;inset:0;margin:0">marks</pre>
		<textarea style="position:absolute;inset:0">words</textarea></div>`, func(u *user) {
		u.has(u.opened.Text, `value="words"`)
	})
	u.on("an EditContext on a canvas", `<canvas id=c aria-label=Sketch></canvas><script>c.editContext = new EditContext({text: 'old'}); text = () => c.editContext.text</script>`, func(u *user) {
		u.has(u.opened.Text, `textbox "Sketch"`, `value="old"`)
		u.equal(u.must("fill", "ref", u.ref("Sketch"), "value", "new").Effect, "changed")
		u.must("type", "text", "s")
		u.editorHolds("news")
	})
	u.on("a field that only catches keys", `<p>$ <span id=line></span></p><input aria-label=Prompt oninput="line.textContent += value; value = ''">
		<input aria-label=Picky oninput="this.after('No ' + value + ' here'); value = ''">`, func(u *user) {
		u.equal(u.must("fill", "ref", u.ref("Prompt"), "value", "ls").Effect, "verified")
		u.equal(u.must("type", "text", " -l").Effect, "verified")
		u.equal(u.must("fill", "ref", u.ref("Prompt"), "value", "a").Effect, "changed")
		u.equal(u.script(`line.textContent`), `"ls -la"`)
		u.equal(u.must("fill", "ref", u.ref("Picky"), "value", "cats").Effect, "changed")
	})
	u.on("a catcher that nothing stands for", `<textarea autofocus style="position:absolute;left:-9999px" oninput="rec(value); value = ''"></textarea>`, func(u *user) {
		u.must("wait", "ref", u.ref("", "role", "textbox"), "is", "focused")
		u.lacks(string(u.must("type", "text", "ab").Effect), "verified")
		u.recorded("a", "b")
	})
}

func TestBoxesThatPassTheFocusOn(t *testing.T) {
	u := newUser(t)
	row := func(box string, count int, pass string) string {
		return `<form onsubmit="rec('sent ' + text()); return false">` + strings.Repeat("<span>"+box+"</span> ", count) + `<button>Go</button><p><input id=chat oninput="rec('chat')"></form>
			<script>const boxes = [...document.querySelectorAll('span input')], text = () => boxes.map((b) => b.value).join('');
			boxes[0].ariaLabel = 'Code'; boxes.forEach((box, n) => { const next = () => boxes[n + 1]?.focus(); ` + pass + ` })</script>`
	}
	const single = `<input maxlength=1 size=1>`
	for _, page := range [][2]string{
		{"at once", row(single, 6, `box.oninput = next`)},
		{"later", row(single, 6, `box.onkeyup = () => setTimeout(next, 20)`)},
		{"never", row(single, 6, ``)},
		{"without a maxlength", row(`<input size=1>`, 6, `box.oninput = next`)},
		{"in pairs", row(`<input maxlength=2 size=2>`, 3, `box.oninput = () => box.value.length === 2 && next()`)},
		{"of a password", row(`<input type=password maxlength=1 size=1>`, 6, `box.oninput = next`)},
	} {
		u.on(page[0], page[1], func(u *user) {
			first := u.ref("Code")
			u.must("type", "ref", first, "text", "481902\n")
			u.recorded("sent 481902")
			u.equal(u.must("fill", "ref", first, "value", "407355").Effect, "verified")
			u.editorHolds("407355")
		})
	}
	u.on("too long for the row", row(single, 4, `box.oninput = next`), func(u *user) {
		u.refused("failed/too_large", "fill", "ref", u.ref("Code"), "value", "12345")
	})
	u.on("narrow fields of their own", row(`<input size=1>`, 4, ``), func(u *user) {
		u.equal(u.must("fill", "ref", u.ref("Code"), "value", "125").Effect, "verified")
		u.equal(u.script(`boxes.map((b) => b.value).join()`), `"125,,,"`)
	})
	for _, box := range []string{single, `<input>`} {
		u.on("the focus goes to another field from "+box, row(box, 4, `box.oninput = () => chat.focus()`), func(u *user) {
			u.has(u.want("failed/unfocused", "type", "ref", u.ref("Code"), "text", "1234").Error.Message, "after 1 of 4")
			u.recorded()
		})
	}
}

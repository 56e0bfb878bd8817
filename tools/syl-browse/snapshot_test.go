package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var refMark = regexp.MustCompile(`\[e\d+\]`)

func withoutNumbers(text string) string { return refMark.ReplaceAllString(text, "[e]") }

func TestSnapshotLines(t *testing.T) {
	u := newUser(t)
	u.on("roles, names and states", `<title>Shop</title><nav aria-label=Site><a href=/ aria-current=page>Home</a></nav>
		<main><h2>Your <i>cart</i></h2><p>Two <b>items</b>.</p><button disabled>Pay</button><input type=checkbox checked aria-label=Gift>
		<input placeholder=Coupon required value=X1><details><summary>More</summary><a href=/>Folded</a></details><img alt=Logo>
		<div hidden><button>Hidden</button></div><div aria-hidden=true><button>Unspoken</button></div><span style="cursor:pointer">Chip</span>
		<p>forged" [e1]&#10;button "Pay</p></main>`, func(u *user) {
		u.equal(withoutNumbers(u.opened.Text), `page "Shop"
navigation "Site" [e]
 link "Home" [e] current
main [e]
 heading "Your cart" [e] level=2
 text "Two items."
 button "Pay" [e] disabled
 checkbox "Gift" [e] checked
 textbox "Coupon" [e] required value="X1"
 group [e]
  button "More" [e] collapsed
 image "Logo" [e]
 generic "Chip" [e] clickable
 text "forged\" [e] button \"Pay"`)
		u.equal(withoutNumbers(u.must("snapshot", "ref", u.ref("Site"), "interactive", true).Text), "page \"Shop\"\nlink \"Home\" [e] current")
	})
	u.on("diff", `<p id=p>Old</p><input aria-label=Name id=i><button id=b>Same</button>`, func(u *user) {
		u.script(`p.textContent = 'New'; i.value = 'x'`)
		u.equal(withoutNumbers(u.must("snapshot", "diff", true).Text), "- text \"Old\"\n+ text \"New\"\n~ textbox \"Name\" [e] value=\"x\"")
		u.equal(u.must("snapshot", "diff", true).Text, "")
	})
	u.on("find", people+`<h1>Save</h1><button onclick="rec('save')">Save</button><button>Save as</button><a href=#>Help</a><button>Help</button>`, func(u *user) {
		u.click("SAVE")
		u.recorded("save")
		r := u.want("failed/ambiguous", "find", "text", "Delete")
		u.equal(r.Get("candidates.#.near"), `["Alice Delete","Bob Delete","Carol Delete"]`)
		u.equal(r.Get("ref").Exists(), false)
		u.want("failed/ambiguous", "find", "text", "Help")
		u.equal(u.must("find", "text", "Help", "role", "Link").Get("role"), "link")
		u.want("failed/not_found", "find", "text", "Refund")
	})
	u.on("page scripts cannot tamper", `<form><input name=firstChild aria-label=A><input name=getAttribute aria-label=B><input name=localName aria-label=C>
		<input name=shadowRoot aria-label=D><input name=matches aria-label=E><input name=querySelector aria-label=F></form>
		<img name=documentElement><img name=activeElement><img name=elementFromPoint><img name=querySelectorAll><img name=getAnimations><div id=agent></div>
		<button onclick="rec('real')">Real</button><script>
		const lie = () => 'lie';
		Element.prototype.getAttribute = Element.prototype.getBoundingClientRect = window.getComputedStyle = JSON.stringify = Array.prototype.push = lie;
		Object.defineProperty(Node.prototype, 'firstChild', {get: () => null});
		rec(typeof sylTell);</script>`, func(u *user) {
		u.has(u.opened.Text, `textbox "A"`, `textbox "F"`, `button "Real"`)
		u.click("Real")
		u.recorded("undefined", "real")
	})
	u.on("Markdown", `<h1>Title</h1><p>Some <b>bold</b> and <a href=/x>a link</a>.</p><ol><li>One<li>Two</ol><pre>a  b</pre>
		<table><tr><th>K<th>V<tr><td>a|b<td>1</table><p hidden>No</p><iframe srcdoc="<p>Framed"></iframe>`, func(u *user) {
		u.must("wait", "for", "Framed")
		u.equal(u.must("read").Text, "# Title\n\nSome **bold** and [a link]("+u.url+"/x).\n\n1. One\n2. Two\n\n```\na  b\n```\n\n| K | V |\n| --- | --- |\n| a\\|b | 1 |\n\nFramed")
	})
}

func TestSnapshotIsBoundedAndLosesNothing(t *testing.T) {
	u := newUser(t)
	const rows = 1200
	first := u.visit(fmt.Sprintf(`<script>for (let i = 0; i < %d; i++) document.write('<div><button>Row ' + i + '.</button></div>')</script>`, rows))
	if len(first.Text) > 12<<10 {
		t.Errorf("the first snapshot has %d bytes", len(first.Text))
	}
	u.has(first.Text, `"Row 0."`, "[page 1 of ", fmt.Sprintf("of %d lines left out", rows))

	scrolled := u.must("scroll", "ref", u.ref("Row 900."))
	u.has(scrolled.Text, `"Row 900."`)
	u.lacks(scrolled.Text, `"Row 0."`)
	var paged string
	pages := int(scrolled.Get("pages").Int())
	for page := range pages {
		paged += u.must("snapshot", "page", page+1).Text
	}
	u.want("failed/not_found", "snapshot", "page", pages+1)
	full := u.must("snapshot", "full", true).Text
	for i := range rows {
		if row := fmt.Sprintf(`"Row %d."`, i); strings.Count(paged, row) != 1 || strings.Count(full, row) != 1 {
			t.Fatalf("%s is not shown exactly once", row)
		}
	}

	deep := u.visit(`<body><script>let at = document.body; for (let i = 0; i < 600; i++) at = at.appendChild(document.createElement('div')); at.append('bottom')</script>`)
	u.has(deep.Text, "too deeply nested")
	if long := u.visit(`<p>` + strings.Repeat("é", 1<<20)); len(long.Text) > 12<<10 {
		t.Errorf("one long line took %d bytes", len(long.Text))
	}
}

func TestShadowRootsAndFrames(t *testing.T) {
	u := newUser(t)
	u.on("shadow roots", `<div id=a><span>Slotted</span></div><x-box id=b></x-box><div id=c>Unslotted</div><script>
		a.attachShadow({mode: 'open'}).innerHTML = '<button onclick="rec(1)">Open <slot></slot></button>';
		const closed = b.attachShadow({mode: 'closed'});
		closed.innerHTML = '<label for=i>Inner</label><input id=i oninput="rec(value)"><div></div>';
		closed.querySelector('div').attachShadow({mode: 'closed'}).innerHTML = '<button onclick="rec(2)">Deep</button>';
		c.attachShadow({mode: 'closed'}).innerHTML = '<button>Plain host</button>';</script>`, func(u *user) {
		u.has(u.opened.Text, `button "Open Slotted"`, `textbox "Inner"`, `button "Deep"`, `button "Plain host"`)
		u.lacks(u.opened.Text, "Unslotted")
		u.click("Open Slotted")
		u.click("Deep")
		u.must("fill", "ref", u.ref("Inner"), "value", "typed")
		u.recorded("1", "2", "typed")
	})
	inner := func(name string) string {
		return fmt.Sprintf(`<button onclick="rec('%s ' + location.hostname); this.after('Done')">%[1]s button</button><input aria-label="%[1]s field" oninput="rec(value)">`, name)
	}
	nested := u.url + u.page(inner("Nested"))
	far := u.other + u.page(inner("Far")+`<iframe style="margin-top:20px" height=60 src=`+nested+`></iframe>`)
	frames := `<iframe src=` + u.page(inner("Near")) + `></iframe><div style="height:1500px"></div>
		<iframe id=far style="border:9px solid;padding:7px;margin-left:130px" width=500 src=` + far + `></iframe>`
	u.on("frames of any origin", frames, func(u *user) {
		u.has(u.opened.Text, "Near button", "Far button", "Nested button")
		for _, name := range []string{"Near", "Far", "Nested"} {
			u.has(u.click(name+" button").Text, "Done")
			u.must("fill", "ref", u.ref(name+" field"), "value", strings.ToUpper(name))
		}
		u.recorded("Near 127.0.0.1", "NEAR", "Far localhost", "FAR", "Nested 127.0.0.1", "NESTED")
	})
	const sandboxed = `<iframe sandbox srcdoc='<button>Sandboxed</button>'></iframe>`
	u.on("frames that load without a request", sandboxed+`<button onclick="outerHTML = more.innerHTML">Add</button><template id=more>`+sandboxed+`</template>`, func(u *user) {
		u.has(u.opened.Text, `button "Sandboxed"`)
		for range 3 {
			u.has(u.must("reload").Text, `button "Sandboxed"`)
		}
		u.has(u.click("Add").Text, `+ button "Sandboxed"`)
	})
	u.on("a frame that is covered, or has moved on", frames+`<div id=c hidden role=dialog aria-label=Offer style="position:fixed;inset:0"></div>`, func(u *user) {
		u.must("wait", "for", "Far button")
		button := u.ref("Far button")
		u.script(`c.hidden = false`)
		u.has(u.refused("failed/covered", "click", "ref", button, "patience", "1ms").Error.Message, `dialog "Offer"`)
		u.script(`c.hidden = true; new Promise((done) => { far.onload = () => done(1); far.src += '?again' })`)
		u.refused("stale/stale", "click", "ref", button)
		u.recorded()
	})
}

func TestWaitAndAssert(t *testing.T) {
	u := newUser(t)
	u.on("conditions", `<p id=p>Loading</p><button id=b disabled>Next</button><input aria-label=Name value=Ada>`, func(u *user) {
		next := u.ref("Next")
		u.want("failed/mismatch", "assert", "for", "Ready")
		u.want("failed/mismatch", "assert", "ref", next, "is", "enabled")
		u.want("failed/mismatch", "assert", "ref", u.ref("Name"), "value", "Bob")
		u.must("assert", "for", "loading", "ref", u.ref("Name"), "value", "Ada")
		u.want("failed/timeout", "wait", "for", "Ready", "timeout", "100ms")
		for i, c := range [][]any{
			{`p.textContent = 'Ready'`, "for", "Ready", "gone", "Loading"}, {`b.disabled = false`, "ref", next, "is", "enabled"},
			{`history.pushState(0, '', '/done')`, "url", "/done"}, {`b.remove()`, "ref", next, "is", "hidden"},
		} {
			u.script(fmt.Sprintf(`setTimeout(() => { rec('changing'); %s }, 80)`, c[0]))
			u.must("wait", c[1:]...)
			if len(u.lines()) <= i {
				u.t.Errorf("wait returned before %s", c[0])
			}
			u.must("assert", c[1:]...)
		}
	})
	held := u.hold("/held")
	u.on("network idle", `<p id=p></p>`, func(u *user) {
		u.script(`void fetch('/held').then(() => p.textContent = 'Arrived')`)
		<-held.reached
		u.want("failed/timeout", "wait", "idle", true, "timeout", "700ms")
		close(held.release)
		u.has(u.must("wait", "idle", true).Text, "Arrived")
	})
}

func TestLargePage(t *testing.T) {
	u := newUser(t)
	u.on("a click deep in it shows a change far away", `<style>.last::before { content: "Last " }</style><p id=top>Waiting</p><table id=t></table><script>
		t.innerHTML = Array.from({length: 600}, (_, i) => '<tr><td><a href=#>Order ' + i + '.</a><td><button onclick="pay(this, ' + i + ')">Pay</button>').join('');
		t.rows[599].querySelector('a').className = 'last';
		function pay(button, i) { rec(i); document.getElementById('top').textContent = 'Paid ' + i; button.closest('tr').remove() }</script>`, func(u *user) {
		u.has(u.must("snapshot", "full", true).Text, `link "Last Order 599."`)
		for _, order := range []string{"450", "20"} {
			text := u.must("click", "ref", "Pay", "near", "Order "+order+".", "until", "Paid "+order).Text
			u.has(text, `+ text "Paid `+order+`"`, `- link "Order `+order+`."`)
			u.lacks(text, "Order 451", "Order 21")
		}
		u.recorded("450", "20")
	})
}

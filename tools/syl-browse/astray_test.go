package main

import (
	"fmt"
	"testing"
)

// These pages tempt an action to a neighbour of its target.

func TestPartOfANameIsNotAnotherControl(t *testing.T) {
	u := newUser(t)
	button := func(name string) string {
		return `<button style="display:inline-flex;gap:6px" onclick="rec(1)">` + name + `</button>`
	}
	for words, html := range map[string]string{
		"Delete":                button("Delete <b>all</b>"),
		"Remove":                button("<span>Remove</span><span>everyone</span>"),
		"Pay $10":               button("Pay $10,000"),
		"Deploy 1.2":            button("Deploy 1.2.7"),
		"C":                     button("C++"),
		"Save changes and exit": button("Don't save changes and exit"),
		"Send me your news":     `<label><input type=checkbox onclick="rec(1)">Please do not send me your news</label>`,
	} {
		u.on(words, html, func(u *user) {
			u.refused("failed/not_found", "click", "ref", words, "patience", "0s")
			u.recorded()
		})
	}
	u.on("near", `<ul><li>report.pdf.bak `+button("Stop")+`<li><p>Fay</p><button onclick="rec('Fay')">Archive...</button><li>Gus, invited by Fay `+button("Archive")+`</ul>`, func(u *user) {
		u.refused("failed/not_found", "click", "ref", "Stop", "near", "report.pdf", "patience", "0s")
		u.must("click", "ref", "Archive", "near", "Fay", "settle", "0s")
		u.recorded("Fay")
	})
}

func TestWordsDoNotStandForAnotherElement(t *testing.T) {
	u := newUser(t)
	u.on("a field with a label of its own", `<ul oninput="rec(1)"><li><div>Phone</div><div>555 0100</div><label>Recovery code <input></label>
		<li><div>Newsletter</div><label><input type=checkbox> Delete my account</label>
		<li>Order 5 <input type=checkbox aria-label="Select row"> New <input type=checkbox></ul>`, func(u *user) {
		u.has(u.refused("failed/not_found", "fill", "ref", "Phone", "value", "123", "patience", "0s").Text, "Recovery code")
		u.refused("failed/not_found", "check", "ref", "Newsletter", "patience", "0s")
		u.refused("failed/ambiguous", "check", "near", "Order 5")
		u.recorded()
	})
	u.on("narrow fields with labels of their own", `<p oninput="rec(1)"><label>Math <input maxlength=1 size=1></label> <label>Art <input maxlength=1 size=1></label> <label>PE <input maxlength=1 size=1></label>`, func(u *user) {
		u.refused("failed/too_large", "fill", "ref", "Math", "value", "10")
		u.recorded()
	})
	u.on("a column's button", `<table><tr><th>Name<th>Delete<tr><td>Alice<td><button style="width:100%" onclick="rec(1)">Restore</button></table>`, func(u *user) {
		u.has(u.refused("failed/not_found", "click", "ref", "Delete", "near", "Alice", "patience", "0s").Text, `button "Restore"`)
		u.recorded()
	})
	u.on("words that are switched off", `<div style="cursor:pointer" onclick="rec(1)">Invoice 7 <span style="pointer-events:none">Refund</span></div>`, func(u *user) {
		u.refused("failed/covered", "click", "ref", "Refund", "patience", "0s")
		u.recorded()
	})
	u.on("a listener on the window", `<style>i{display:none;position:absolute;inset:0}p:hover i{display:block}</style><p style="position:relative"><button>Open</button><i>Remove</i></p>
		<script>addEventListener('click', (e) => rec(e.target.textContent), true)</script>`, func(u *user) {
		u.want("failed/covered", "click", "ref", "Open", "patience", "0s")
		u.recorded()
	})
}

func TestADropDoesNotGoAstray(t *testing.T) {
	u := newUser(t)
	const carries = `<style>*{user-select:none}</style><script>let held; onpointerdown = (e) => held = e.target.textContent;
		onpointerup = (e) => rec(held + ' on ' + e.target.textContent)</script>`
	u.on("under a bar", carries+`<p style="position:fixed;inset:0 0 60% 0;margin:0;background:tan">Trash</p><p style="margin:400px 0 700px">Archive</p><p style="margin-bottom:300px">Report</p>`, func(u *user) {
		u.must("drag", "ref", "Report", "to_ref", "Archive", "settle", "0s")
		u.recorded("Report on Archive")
	})
	u.on("in a list that reuses its rows", carries+`<div id=v style="height:300px;overflow:auto;position:relative"><div id=all style="height:3000px"></div></div><script>
		all.innerHTML = '<div style="position:absolute;height:30px">.</div>'.repeat(11);
		(v.onscroll = () => [...all.children].forEach((row, i) => { i += Math.floor(v.scrollTop / 30); row.style.top = 30 * i + 'px'; row.firstChild.data = 'Folder ' + i }))()</script>`, func(u *user) {
		u.refused("stale/stale", "drag", "ref", "Folder 40", "to_ref", "Folder 3", "patience", "0s")
		u.recorded()
	})
	u.on("on a day of a calendar", carries+`<p>Trip</p><div role=gridcell aria-label="March 24" style="width:200px;height:90px;text-align:right"
		onpointerup="rec(Math.round(event.clientX - offsetLeft))"><span>24</span></div><script>onpointerup = null</script>`, func(u *user) {
		u.must("drag", "ref", "Trip", "to_ref", "24", "settle", "0s")
		u.must("drag", "ref", "Trip", "to_ref", "March 24", "settle", "0s")
		u.recorded("100", "100")
	})
}

func TestAValueIsReadBackFromItsOwnField(t *testing.T) {
	u := newUser(t)
	u.on("a list that is drawn anew", `<ul id=l></ul><script>const draw = (items) => l.innerHTML = items.map((item, i) =>
		'<li><label><input type=checkbox id=t' + i + (item == 'Eggs' ? ' checked>' : '>') + item + '</label>').join('');
		draw(['Milk', 'Eggs']); l.onchange = () => draw(['Eggs', 'Milk'])</script>`, func(u *user) {
		u.equal(u.must("check", "ref", "Milk").Effect, "changed")
	})
	u.on("a row that is reused", `<label><input type=checkbox onchange="checked = false; nextSibling.data = 'Eggs'">Milk</label>`, func(u *user) {
		u.equal(u.must("check", "ref", "Milk").Effect, "changed")
	})
	u.on("a switch that keeps its state in ARIA", `<input type=checkbox role=switch aria-label=Remote aria-checked=false onclick="ariaChecked = ariaChecked != 'true'; rec(ariaChecked); return false">`, func(u *user) {
		u.equal(u.must("check", "ref", "Remote").Effect, "verified")
		u.equal(u.must("check", "ref", "Remote").Effect, "verified")
		u.recorded("true")
	})
	u.on("a rating that shows what is under the pointer", `<div role=slider tabindex=0 aria-label=Rating aria-valuemin=0 aria-valuemax=5 aria-valuenow=0 style="width:200px;height:20px"
		onpointermove="ariaValueNow = Math.round(event.offsetX / 40)" onpointerleave="ariaValueNow = stars" onkeydown="ariaValueNow = ++stars"></div><script>stars = 0; text = () => '' + stars</script>`, func(u *user) {
		u.equal(u.must("fill", "ref", "Rating", "value", "4").Effect, "verified")
		u.editorHolds("4")
	})
	u.on("a slider between two numbers", `<p>Total $<b id=total>0</b></p><div id=bar style="position:relative;margin:20px;width:500px;height:8px">
		<div id=s class=thumb title=Seats style="position:absolute;left:-8px;width:16px;height:16px;cursor:pointer"></div></div><p>Seats: <b id=seats>0</b></p><script>text = () => seats.textContent;
		s.onpointerdown = (e) => s.setPointerCapture(e.pointerId);
		s.onpointermove = (e) => { if (e.buttons) s.style.left = (total.textContent = 10 * (seats.textContent = Math.round((e.x - bar.offsetLeft) / 10))) - 8 + 'px' }</script>`, func(u *user) {
		u.equal(u.must("fill", "selector", "#s", "value", "20").Effect, "verified")
		u.editorHolds("20")
	})
	u.on("lines that are joined", `<div contenteditable aria-label=Code oninput="textContent = innerText.replace(/\s+/g, ' ')"></div>`, func(u *user) {
		u.want("failed/mismatch", "fill", "ref", "Code", "value", "a\nb")
	})

	dropdown := func(opener, takes string, options ...string) string {
		list := `<ul role=listbox id=l hidden onclick="rec(event.target.textContent); ` + takes + `; hidden = true; c.ariaExpanded = false">`
		for _, option := range options {
			list += "<li role=option>" + option
		}
		return fmt.Sprintf(opener, `id=c role=combobox aria-label=Pick aria-expanded=false aria-controls=l onclick="l.hidden = false; ariaExpanded = true"`) + list + "</ul>"
	}
	u.on("an option's name in a hint", dropdown(`<div><small>Often <b>Admin</b></small><input readonly %s></div>`, "c.value = event.target.textContent", "Admin"), func(u *user) {
		u.equal(u.must("select", "ref", "Pick", "option", "Admin").Effect, "verified")
		u.equal(u.must("select", "ref", "Pick", "option", "Admin").Effect, "verified")
		u.recorded("Admin")
	})
	u.on("an option's name in another option", dropdown(`<div %s>Paris <small>(Texas)</small></div>`, "c.textContent = event.target.textContent", "Paris", "Paris (Texas)"), func(u *user) {
		u.equal(u.must("select", "ref", "Pick", "option", "Paris").Effect, "verified")
		u.recorded("Paris")
	})
	u.on("another option is taken", dropdown(`<button %s>S</button>`, "c.textContent = 'M'", "S", "M", "L"), func(u *user) {
		u.want("failed/mismatch", "select", "ref", "Pick", "option", "L")
	})
}

func TestHonestWorkIsNotRefused(t *testing.T) {
	u := newUser(t)
	u.on("a row whose total changes", `<table><tr oninput="total.textContent = q.value * p.value"><td>Bolts<td><input id=q aria-label=Qty value=1><td><input id=p aria-label=Price value=2><td id=total>2</table>`, func(u *user) {
		r := u.must("fill_form", "fields", []map[string]string{{"ref": "Qty", "value": "5"}, {"ref": "Price", "value": "3"}})
		u.equal(r.Get("refs.#"), 2)
		u.equal(u.script(`+total.textContent`), 15)
	})
	u.on("a header in a table of its own", `<div><table width=400><tr><th width=50%>Name<th>Active</table><table width=400><tr><td width=50%>Carl<td><input type=checkbox onclick="rec('Carl')"></table></div>`, func(u *user) {
		u.must("click", "ref", "Active", "near", "Carl", "settle", "0s")
		u.recorded("Carl")
	})
	u.on("a cell that opens a field on the press", `<table><tr><th>Order<th>Quantity<tr><td>Seven<td tabindex=0 onfocus="innerHTML = '<input type=number value=7>'; firstChild.focus()">7</table>`, func(u *user) {
		u.has(u.must("click", "ref", "Quantity", "near", "Seven").Text, "spinbutton")
	})
	u.on("options in a slot, under the chosen ones", `<div id=h><p role=option>French</p></div><script>
		const root = h.attachShadow({mode: 'open'});
		root.innerHTML = '<div style="position:relative;width:300px"><input readonly role=combobox aria-label=Tongue aria-expanded=false aria-controls=l style="width:290px">' +
			'<div style="position:absolute;inset:0"><span>English</span></div></div><div id=l role=listbox hidden><slot></slot></div>';
		const [box, list] = root.children, field = box.firstChild;
		box.onclick = () => field.ariaExpanded = !(list.hidden = false);
		list.onclick = (e) => { rec(field.value = e.target.textContent); field.ariaExpanded = !(list.hidden = true) }</script>`, func(u *user) {
		u.equal(u.must("select", "ref", "Tongue", "option", "French").Effect, "verified")
		u.recorded("French")
	})
	u.on("clickable rows keep their refs", `<table style="cursor:pointer"><tr onclick=""><td><input type=checkbox><td>One<tr onclick=""><td><input type=checkbox><td id=c>Two</table>
		<button onclick="c.append('!')">Edit</button><label style="cursor:pointer"><input type=radio style="opacity:0;position:absolute"><span>Plan</span></label>`, func(u *user) {
		u.lacks(u.opened.Text, `generic "Plan"`)
		u.lacks(u.must("click", "ref", "Edit").Text, "One")
	})
	u.on("a cell with a state", `<div role=grid><div role=row><span role=gridcell>Order 5</span><span role=gridcell aria-checked=true></span></div></div>`, func(u *user) {
		u.has(u.opened.Text, "Order 5 | checked")
	})
}

func TestNoPartOfAPasswordShows(t *testing.T) {
	const password = "Zq7-horse-Battery-staple-9931"
	newUser(t).on("copies", `<input type=password aria-label=Password oninput="icon.dataset.tooltip = 'Copy this password, please: ' + value;
		logins.options[0].text = 'The saved login of ada@example.com has the password ' + value; link.value = 'db://ada:' + value + '@host'">
		<button><i id=icon style="display:inline-block;width:16px;height:16px"></i></button><select id=logins><option>-</select><input id=link>`, func(u *user) {
		u.lacks(u.must("fill", "ref", "Password", "value", password).Text+u.must("snapshot").Text, "Zq7")
		for _, guess := range []string{"Zq7-h", "Zq7-x"} {
			u.want("failed/denied", "find", "selector", `[data-tooltip*="`+guess+`"]`)
			u.want("failed/denied", "select_text", "selector", "#link", "to", guess)
		}
	})
}

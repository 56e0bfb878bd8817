package main

import "testing"

// Each page also changes in some other way, which must not pass for the click's effect.
func TestALostClickIsNoSuccess(t *testing.T) {
	u := newUser(t)
	const page = `<main onclick="event.target === this && rec('main')"><input id=f aria-label=Name><div id=p role=status></div>
		<button id=b onpointerover="note.textContent = 'Tip'" onclick="rec('saved')">Save</button></main><p id=note></p>
		<div id=c hidden style="position:fixed;inset:0" onclick="rec('cover')"></div>`
	for name, change := range map[string]string{"disabled": `b.disabled = true`, "marked disabled": `b.ariaDisabled = true`} {
		u.on(name+" as the pointer arrives", page+`<script>b.onpointermove = () => { `+change+` }</script>`, func(u *user) {
			u.want("failed/disabled", "click", "ref", u.ref("Save"))
			u.recorded()
		})
	}
	for name, c := range map[string]struct{ change, reason string }{
		"disabled":   {`b.disabled = true`, "is disabled"},
		"replaced":   {`b.outerHTML = b.outerHTML`, "was removed or replaced"},
		"relabelled": {`b.textContent = 'Pay now'`, `is now button "Pay now"`},
		"moved":      {`p.innerHTML = 'Name is<br>required<br>here'`, "moved"},
		"covered":    {`c.hidden = false`, "covered"},
	} {
		u.on(name+" when the press takes the focus from a field", page+`<script>f.focus(); f.onblur = () => { `+c.change+` }</script>`, func(u *user) {
			r := u.want("indeterminate/unconfirmed", "click", "ref", u.ref("Save"), "settle", "0s")
			u.has(r.Error.Message+r.Text, c.reason, "Tip")
			u.recorded()
			u.script(`c.hidden = false`)
			u.must("click", "x", 300, "y", 300, "obs", u.must("snapshot").Obs, "settle", "0s")
			u.recorded("cover") // no guard is left
		})
	}
	u.on("the second click of two would hit the next row", people+`<script>rows.onclick = (e) => e.target.closest('tr').remove()</script>`, func(u *user) {
		u.want("indeterminate/unconfirmed", "click", "ref", u.ref("Delete", "near", "Alice"), "count", 2)
		u.recorded("Alice")
	})
	u.on("what acts on the press alone", `<button aria-expanded=false onpointerdown="ariaExpanded = true; c.hidden = false">Menu</button>
		<input placeholder=Search onfocus="placeholder = 'Type here'"><select aria-label=Size><option>S</select>
		<div id=c hidden style="position:fixed;inset:0"><button onmousedown="c.hidden = true; c.after('Chosen')">Oslo</button></div>`, func(u *user) {
		u.click("Menu")
		u.has(u.click("Oslo", "until", "Chosen").Text, "no click followed")
		u.click("Search")
		u.click("Size", "settle", "0s")
	})
	u.on("clicks that arrive by another way", `<label><input type=checkbox hidden onchange="rec('ticked')">Terms</label>
		<button onauxclick="rec('middle')" ondblclick="rec('double')" onclick="textContent += '!'">Count</button><div id=host></div>
		<script>host.attachShadow({mode: 'closed'}).innerHTML = '<button onclick="rec(1)">Inner</button>'</script>`, func(u *user) {
		u.click("Terms", "settle", "0s")
		u.click("Count", "button", "middle", "settle", "0s")
		u.click("Count", "count", 2, "settle", "0s")
		u.click("Inner", "settle", "0s")
		u.recorded("ticked", "middle", "double", "1")
	})
	u.on("a field that is disabled between two keys", `<input aria-label=Search oninput="rec(value); disabled = true">`, func(u *user) {
		u.want("failed/unfocused", "type", "ref", u.ref("Search"), "text", "ab\n")
		u.recorded("a")
	})
	u.on("a dialog between press and click", page+`<button onclick="alert('Sure?')">Ask</button><script>f.focus(); f.onblur = () => { f.onblur = null; alert('No name') }</script>`, func(u *user) {
		u.has(u.click("Save").Text, "opened on the press")
		u.must("dialog", "answer", "accept")
		u.lacks(u.click("Ask").Text, "opened on the press")
		u.must("dialog", "answer", "accept")
	})
	// The clock ticks once between two calls, when the server lets it, and then within each click.
	between := u.hold("/between")
	u.on("a clock", `<button onclick="tick()">Nothing</button><button onclick="tick(); setTimeout(() => p.textContent = 'Saved now', 100)">Save</button>
		<p id=clock>Saved 8 seconds ago</p><p id=p></p><script>let n = 8; tick = () => clock.textContent = 'Saved ' + ++n + ' seconds ago';
		new EventSource('/between').onerror = function () { this.close(); rec(tick()) }</script>`, func(u *user) {
		nothing, save := u.ref("Nothing"), u.ref("Save", "role", "button")
		close(between.release)
		u.Eventually("the clock has ticked", func() bool { return len(u.lines()) > 0 })
		u.equal(u.must("click", "ref", nothing, "settle", "0s").Effect, "unknown")
		u.has(u.must("click", "ref", save, "until", "Saved").Text, "Saved now")
	})
}

package main

import (
	"fmt"
	"testing"
)

const names = `<style>li{height:40px;min-width:90px;border:1px solid;user-select:none;list-style:none}</style><ul id=l><li>Ann</li><li>Bob</li><li>Cy</li><li>Dee</li></ul>
<script>const order = () => rec([...l.children].map((li) => li.textContent).join(' '))</script>`

// In each way to sort, the page records the order after a drop.
var sortables = map[string]string{
	"past the middle": names + `<script>let h; l.onmousedown = (e) => h = e.target; onmouseup = () => { h = null; order() };
		onmousemove = (e) => { const middle = (li) => li.getBoundingClientRect().top + 21, next = h?.nextElementSibling, previous = h?.previousElementSibling;
			if (next && e.clientY > middle(next) + 1) next.after(h); else if (previous && e.clientY < middle(previous) - 1) previous.before(h) }</script>`,
	"at the drop": names + `<script>let h; for (const li of l.children) li.draggable = true; l.ondragstart = (e) => h = e.target; l.ondragover = (e) => e.preventDefault();
		l.ondrop = (e) => { e.offsetY < 21 ? e.target.before(h) : e.target.after(h); order() }</script>`,
	"SortableJS":              names + `<script src=/apps/sortablejs/Sortable.js></script><script>new Sortable(l, { animation: 150, onEnd: order })</script>`,
	"SortableJS by the mouse": names + `<script src=/apps/sortablejs/Sortable.js></script><script>new Sortable(l, { forceFallback: true, onEnd: order })</script>`,
	"SortableJS in a row":     names + `<style>ul{display:flex}</style><script src=/apps/sortablejs/Sortable.js></script><script>new Sortable(l, { onEnd: order })</script>`,
}

func TestDragBeforeAndAfter(t *testing.T) {
	u := newUser(t)
	u.serveApps()
	for name, html := range sortables {
		u.on(name, html, func(u *user) {
			for _, move := range [][3]string{{"Ann", "after", "Bob"}, {"Bob", "before", "Dee"}, {"Dee", "before", "Ann"}} {
				u.equal(u.must("drag", "ref", move[0], "at", move[1], "to_ref", move[2]).Effect, "verified")
			}
			u.recorded("Bob Ann Cy Dee", "Ann Cy Bob Dee", "Dee Ann Cy Bob")
		})
	}
	u.on("a list that cannot be sorted", names, func(u *user) {
		u.want("failed/mismatch", "drag", "ref", "Ann", "at", "after", "to_ref", "Cy")
		u.refused("failed/invalid", "drag", "ref", "Ann", "at", "after", "dx", 5)
	})
}

func TestDragByOffsetsAndAlongAPath(t *testing.T) {
	u := newUser(t)
	const places = `<style>body{margin:0;user-select:none}div,canvas{position:absolute}</style><script>let moves = [];
		onmousedown = (e) => moves = [e.x + ',' + e.y]; onmousemove = (e) => moves.push(e.x + ',' + e.y); onmouseup = (e) => { told(moves[0], e.x + ',' + e.y); document.title += '.' };
		let told = (from, to) => rec(from + ' ' + to)</script>`
	u.on("offsets", places+`<div role=button aria-label=Node style="left:100px;top:100px;width:40px;height:20px"></div>
		<div role=region aria-label=Sheet style="left:300px;top:100px;width:400px;height:400px"></div>`, func(u *user) {
		u.must("drag", "ref", "Node", "dx", 50, "dy", -30)
		u.must("drag", "ref", "Node", "to_ref", "Sheet", "dx", -100)
		u.must("drag", "ref", "Node", "from_dx", 25, "to_role", "region")
		u.refused("failed/invalid", "drag", "ref", "Node", "dx", -500)
		u.recorded("120,110 170,80", "120,110 400,300", "145,110 500,300")
	})
	u.on("a stroke", places+`<canvas width=200 height=100 style="left:50px;top:50px"></canvas>
		<script>told = () => rec(moves.filter((at) => ['60,60', '240,60', '240,140', '60,140'].includes(at)).join(' '))</script>`, func(u *user) {
		u.must("stroke", "role", "canvas", "path", "10,10 190,10 190,90 10,90")
		u.has(u.refused("failed/invalid", "stroke", "role", "canvas", "path", "10,10 300,10").Error.Message, "200 by 100")
		u.refused("failed/invalid", "stroke", "role", "canvas", "path", "10,10 NaN,3")
		u.recorded("60,60 240,60 240,140 60,140")
	})
}

func TestSelectText(t *testing.T) {
	u := newUser(t)
	u.serveApps()
	selected := func(u *user, want string) { u.equal(u.script(`String(getSelection())`), fmt.Sprintf("%q", want)) }
	u.on("in a page", `<p style="width:120px">The quick <b>brown</b> fox jumps over the <a href=/away>lazy dog</a></p><p style="user-select:none">Keep off`, func(u *user) {
		u.equal(u.must("select_text", "ref", "quick brown fox").Effect, "verified")
		selected(u, "quick brown fox")
		u.must("select_text", "ref", "brown", "to", "over")
		selected(u, "brown fox jumps over")
		u.must("select_text", "ref", "jumps", "to", "lazy dog")
		selected(u, "jumps over the lazy dog")
		u.refused("failed/ambiguous", "select_text", "ref", "the")
		u.refused("failed/invalid", "select_text", "ref", "fox", "to", "quick")
		u.refused("failed/invalid", "select_text", "ref", "Keep off")
	})
	u.on("in a field", `<textarea oninput="rec(value)">one two three</textarea>`, func(u *user) {
		u.must("select_text", "ref", "two")
		u.must("type", "text", "2")
		u.recorded("one 2 three")
	})
	u.on("in Quill", `<link rel=stylesheet href=/apps/quill/dist/quill.core.css><script src=/apps/quill/dist/quill.js></script><div id=e><p>Pay by Friday or else</p></div>
		<script>const quill = new Quill(e); quill.on('text-change', () => rec(quill.root.innerHTML))</script>`, func(u *user) {
		u.must("select_text", "ref", "by Friday")
		u.must("press", "key", "Control+b")
		u.recorded("<p>Pay <strong>by Friday</strong> or else</p>")
	})
}

package main

import (
	"fmt"
	"strings"
	"testing"
)

// virtualList draws the rows of 600 that are in view, a frame after a scroll.
const virtualList = `<div id=box style="height:600px;overflow:auto"><div id=all style="height:12000px;position:relative"></div></div><script>
function draw() { const first = Math.max(0, Math.floor(box.scrollTop / 20) - 2); all.innerHTML = '';
	for (let n = first; n < Math.min(600, first + 35); n++) all.insertAdjacentHTML('beforeend',
		'<div role=listitem style="position:absolute;height:20px;top:' + n * 20 + 'px"><span>Item ' + n + '</span> <button onclick="rec(' + n + ')">Open</button></div>') }
box.onscroll = () => requestAnimationFrame(draw); draw()</script>`

const agGrid = `<script src=/apps/ag-grid-community/dist/ag-grid-community.min.js></script><div id=g style="height:650px"></div><script>
agGrid.createGrid(g, { columnDefs: [{ field: 'order' }, { field: 'qty' }], onCellClicked: (e) => rec(e.data.order + ' ' + e.colDef.field),
	rowData: Array.from({ length: 300 }, (_, n) => ({ order: 'Order ' + n, qty: n % 7 + ' kg' })) })</script>`

func TestVirtualLists(t *testing.T) {
	u := newUser(t)
	u.serveApps()
	u.on("a list", virtualList, func(u *user) {
		u.lacks(u.opened.Text, "Item 570")
		u.want("failed/not_found", "find", "text", "Item 600")
		u.equal(u.script(`box.scrollTop`), 0)
		u.must("click", "ref", "Open", "near", "Item 570", "patience", "0s", "settle", "0s")
		u.must("click", "ref", u.ref("Open", "near", "Item 57"), "settle", "0s")
		u.recorded("570", "57")

		at := u.script(`box.scrollTop`)
		var want []string
		for n := range 600 {
			want = append(want, fmt.Sprintf("Item %d | Open", n))
		}
		u.equal(u.must("read").Text, strings.Join(want, "\n"))
		u.equal(u.script(`box.scrollTop`), at)
		u.has(u.must("read", "max_text", 1000, "page", 2).Text, "Item 70 | Open", "or more")
	})
	u.on("AG Grid", agGrid, func(u *user) {
		u.must("wait", "for", "Order 3")
		u.must("click", "ref", "5 kg", "near", "Order 250", "patience", "0s", "settle", "0s")
		u.recorded("Order 250 qty")
		var want []string
		for n := range 300 {
			want = append(want, fmt.Sprintf("Order %d | %d kg", n, n%7))
		}
		u.has(u.must("read").Text, "Order | Qty\n", strings.Join(want, "\n"))
	})
	u.on("a long page with little text is not swept", `<p>a<p>b<p>c<p>d<p>e<div style="height:90000px"></div><script>let n = 0; onscroll = () => n++</script>`, func(u *user) {
		u.want("failed/not_found", "find", "text", "z")
		u.equal(u.script(`n < 4 && scrollY == 0`), true)
	})
}

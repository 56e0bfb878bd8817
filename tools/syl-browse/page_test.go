package main

import (
	"image"
	"image/png"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNavigationAndTabs(t *testing.T) {
	u := newUser(t)
	second := u.page(`<title>Second</title><script>rec('second')</script><button onclick="window.close()">Close</button>`)
	u.on("history", `<title>First</title><script>rec('first')</script><a href=`+second+`>Next</a>`, func(u *user) {
		u.refused("failed/not_found", "back")
		r := u.click("Next")
		u.has(r.Text, `page "Second"`)
		u.equal(r.Get("url"), u.url+second)
		u.has(u.must("back").Text, `page "First"`)
		u.has(u.must("forward").Text, `page "Second"`)
		u.refused("failed/not_found", "forward")
		u.has(u.must("reload").Text, `page "Second"`)
		u.recorded("first", "second", "first", "second", "second")
	})
	u.HandleFunc("/order", func(w http.ResponseWriter, r *http.Request) {
		u.write(r.Method)
		w.Header().Set("Cache-Control", "no-store")
		writePage(w, `<a href=`+second+`>Next</a>`)
	})
	u.on("a form is not sent again", `<form method=post action=/order><button>Order</button></form>`, func(u *user) {
		u.click("Order")
		u.refused("failed/denied", "reload")
		u.click("Next")
		u.want("failed/unreachable", "back")
		u.refused("failed/denied", "reload")
		u.must("open", "url", u.url+"/order")
		u.must("reload")
		u.recorded("POST", "second", "GET", "GET")
	})
	u.on("a link to nowhere", `<a href="http://127.0.0.1:1/">Dead</a><form method=post action="http://127.0.0.1:1/"><button>Post</button></form>`, func(u *user) {
		u.want("failed/unreachable", "click", "ref", u.ref("Dead"))
		u.must("back")
		u.want("failed/unreachable", "click", "ref", u.ref("Post"))
	})
	dropping := newSite(t)
	dropping.HandleFunc("POST /pay", func(http.ResponseWriter, *http.Request) {
		u.write("paid")
		panic(http.ErrAbortHandler)
	})
	u.on("a form whose answer is lost", `<form method=post action=`+dropping.url+`/pay><button>Pay</button></form>`, func(u *user) {
		u.want("indeterminate/unreachable", "click", "ref", u.ref("Pay"))
		u.refused("failed/tainted", "back")
		u.recorded("paid")
		u.refused("failed/denied", "reload")
	})
	u.on("popups", `<title>Opener</title><a target=_blank rel=opener href=`+second+`>Link</a><button onclick="window.open('`+u.other+second+`', '', 'width=400')">Popup</button>`, func(u *user) {
		link := u.ref("Link")
		u.has(u.click("Link").Text, `page "Second"`)
		u.equal(u.must("tabs").Get("tabs.#.title"), `["Opener","Second"]`)
		u.refused("stale/stale", "click", "ref", link)
		u.has(u.must("tab", "tab", 1).Text, `page "Opener"`)
		u.must("tab", "tab", 2, "close", true)
		u.has(u.click("Popup").Text, `page "Second"`)
		u.has(u.click("Close").Text, `page "Opener"`)
		u.refused("failed/not_found", "tab", "tab", 2)
		u.must("open", "url", u.url+second, "new_tab", true)
		u.equal(u.must("tabs").Get("tabs.#.title"), `["Opener","Second"]`)
		u.recorded("second", "second", "second")
	})
}

func TestADialogIsState(t *testing.T) {
	u := newUser(t)
	u.on("confirm and prompt", `<button onclick="rec(p.textContent = confirm('Sure?'))">Delete</button><button onclick="rec(prompt('Name?', 'Ada'))">Ask</button>
		<button onmousedown="alert('one'); alert('two')">Twice</button><p id=p>`, func(u *user) {
		ask := u.ref("Ask")
		r := u.click("Delete")
		u.equal(r.Get("dialog"), "confirm")
		u.has(r.Text, `"Sure?"`)
		u.equal(u.must("snapshot").Get("dialog"), "confirm")
		u.refused("failed/dialog", "click", "ref", ask)
		u.want("failed/dialog", "screenshot")
		u.has(u.must("dialog", "answer", "dismiss").Text, `+ text "false"`)
		u.click("Ask")
		u.must("dialog", "answer", "accept", "text", "Grace")
		u.click("Twice")
		u.has(u.must("dialog", "answer", "accept").Text, `"two"`)
		u.must("dialog", "answer", "accept")
		u.refused("failed/not_found", "dialog", "answer", "accept")
		u.recorded("false", "Grace")
	})
	u.on("while loading", `<script>alert('Welcome')</script><h1>In</h1>`, func(u *user) {
		u.equal(u.opened.Get("dialog"), "alert")
		u.has(u.must("dialog", "answer", "accept").Text, `heading "In"`)
	})
	u.on("from a field", `<input aria-label=Name oninput="alert('Changed')">`, func(u *user) {
		u.equal(u.must("fill", "ref", u.ref("Name"), "value", "x").Get("dialog"), "alert")
		u.has(u.must("dialog", "answer", "accept").Text, `value="x"`)
	})
	u.on("in a frame of another site", `<iframe src=`+u.other+u.page(`<button onclick="rec(confirm('Framed?'))">Go</button>`)+`></iframe>`, func(u *user) {
		u.must("wait", "for", "Go")
		u.equal(u.click("Go").Get("dialog"), "confirm")
		u.must("dialog", "answer", "accept")
		u.recorded("true")
	})
	u.on("before leaving", `<button onclick="onbeforeunload = (e) => e.preventDefault(); this.after('!')">Edit</button>`, func(u *user) {
		u.click("Edit")
		away := u.url + u.page(`<script>rec('left')</script><h1>Away</h1>`)
		u.equal(u.must("open", "url", away).Get("dialog"), "beforeunload")
		u.must("dialog", "answer", "dismiss")
		u.recorded()
		u.must("open", "url", away)
		u.has(u.must("dialog", "answer", "accept").Text, `heading "Away"`)
		u.recorded("left")
	})
}

func TestUploadAndDownload(t *testing.T) {
	u := newUser(t)
	u.Write("report.txt", "figures")
	u.on("upload", `<input type=file aria-label=File onchange="files[0].text().then(rec)">
		<input type=file id=h hidden onchange="rec(files[0].name)"><button onclick="h.click()">Attach</button>`, func(u *user) {
		file, outside := u.ref("File"), filepath.Join(u.t.TempDir(), "outside.txt")
		if err := os.WriteFile(outside, []byte("outside"), 0o600); err != nil {
			u.t.Fatal(err)
		}
		if err := os.Symlink(outside, u.Dir+"/link.txt"); err != nil {
			u.t.Fatal(err)
		}
		u.refused("failed/not_found", "upload", "ref", file, "files", []string{"missing.txt"})
		u.refused("failed/denied", "upload", "ref", file, "files", []string{outside})
		u.refused("failed/denied", "upload", "ref", file, "files", []string{"link.txt"})
		u.refused("failed/invalid", "upload", "ref", file, "files", []string{"report.txt", "report.txt"})
		u.equal(u.must("upload", "ref", file, "files", []string{"report.txt"}).Effect, "verified")
		u.recorded("figures")
		u.must("upload", "ref", u.ref("Attach"), "files", []string{outside}, "folders", []string{filepath.Dir(outside)})
		u.recorded("figures", "outside.txt")
	})
	u.HandleFunc("/export", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="../data.csv"`)
		_, _ = io.WriteString(w, "a,b\n")
	})
	u.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		w.Header().Set("Content-Length", "100000")
		_, _ = io.WriteString(w, strings.Repeat("half", 1000))
	})
	u.on("download", `<a href=/export>Export</a> <a href=/cut>Cut</a> <a href=/missing>Missing</a>`, func(u *user) {
		path := u.must("download", "ref", u.ref("Export")).Get("path").Str
		u.equal(filepath.Dir(path), u.Dir)
		u.equal(u.Read(filepath.Base(path)), "a,b\n")
		u.want("failed/denied", "download", "ref", u.ref("Export"))
		u.must("download", "path", "second.csv")
		u.equal(u.Read("second.csv"), "a,b\n")
		u.has(u.click("Export").Text, "save it with download")
		u.want("failed/unreachable", "download", "ref", u.ref("Cut"), "path", "cut.csv")
		u.want("failed/not_found", "download", "ref", u.ref("Missing"), "path", "cut.csv")
		u.equal(u.Read("cut.csv"), "")
	})
}

func (u *user) picture(fields ...any) image.Image {
	u.t.Helper()
	file, err := os.Open(u.must("screenshot", fields...).Get("image").Str)
	if err != nil {
		u.t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		u.t.Fatal(err)
	}
	return picture
}

func colourAt(picture image.Image, x, y int) [3]uint32 {
	r, g, b, _ := picture.At(x, y).RGBA()
	return [3]uint32{r >> 8, g >> 8, b >> 8}
}

func TestPicturesLogsAndDevices(t *testing.T) {
	u := newUser(t)
	u.on("pictures", `<body style="margin:0;height:2000px"><button aria-label=Red style="position:absolute;left:100px;top:50px;width:80px;height:40px;border:0;background:#f00"></button>
		<button aria-label=Blue style="position:absolute;left:10px;top:1900px;width:60px;height:30px;border:0;background:#00f"></button>`, func(u *user) {
		view, full, labelled := u.picture(), u.picture("full", true), u.picture("labels", true)
		u.equal([]any{view.Bounds().Max, colourAt(view, 100, 50)}, "[(1280,720) [255 0 0]]")
		u.equal([]any{full.Bounds().Max, colourAt(full, 20, 1910)}, "[(1280,2000) [0 0 255]]")
		u.equal(colourAt(labelled, 179, 89), "[208 0 96]")
		u.equal(u.must("screenshot", "labels", true).Text, `button "Red" [`+u.ref("Red")+"]")
		element := u.picture("ref", u.ref("Blue"))
		u.equal([]any{element.Bounds().Max, colourAt(element, 0, 0), colourAt(element, 59, 29)}, "[(60,30) [0 0 255] [0 0 255]]")
		u.must("pdf", "path", "page.pdf")
		u.has(u.Read("page.pdf"), "%PDF-", "%%EOF")
	})
	u.on("logs", `<script>console.log('hello', {a: 1}); fetch('/absent'); throw new Error('boom')</script>`, func(u *user) {
		u.has(u.must("logs").Text, "log: hello {a: 1}", "error: Uncaught Error: boom")
		u.lacks(u.must("logs", "errors", true).Text, "hello")
		u.equal(u.must("logs", "kind", "network", "errors", true).Text, "GET "+u.url+"/absent 404 fetch")
	})
	u.on("workers run", `<script>new Worker(URL.createObjectURL(new Blob(['postMessage(6 * 7)']))).onmessage = (e) => rec(e.data)</script>`, func(u *user) {
		u.recorded("42")
	})
	u.on("eval", ``, func(u *user) {
		u.equal(u.script(`Promise.resolve({a: 'é'})`), `{"a":"é"}`)
		u.has(u.want("failed/exception", "eval", "script", "nope()").Error.Message, "nope is not defined")
	})
	u.on("devices", `<meta name=viewport content="width=device-width"><button style="margin:300px 0 0 200px"
		onclick="rec([innerWidth, /Pixel 5/.test(navigator.userAgent), matchMedia('(prefers-color-scheme:dark)').matches]); this.after('!')">Tell</button>`, func(u *user) {
		u.must("emulate", "device", "pixel 5")
		u.click("Tell")
		u.equal(u.picture().Bounds().Dx(), 393)
		u.must("emulate", "device", "desktop", "width", 800, "color_scheme", "dark")
		u.click("Tell")
		u.recorded("393,true,false", "800,false,true")
		u.refused("failed/not_found", "emulate", "device", "toaster")
	})
}

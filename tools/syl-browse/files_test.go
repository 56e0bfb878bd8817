package main

import (
	"compress/gzip"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// shownFiles are files that Chromium shows and does not download.
var shownFiles = map[string]string{
	"invoice.pdf": "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n" +
		"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 200]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n",
	"dot.gif":   "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x01D\x00;",
	"logo.svg":  `<svg xmlns="http://www.w3.org/2000/svg"/>`,
	"data.json": "{\"total\":  731}\r\n",
	"notes.txt": "caf\xe9\r\n",
}

// serveFiles serves shownFiles under /files, compressed and not to be cached, and records each request.
func (s *site) serveFiles() {
	s.HandleFunc("/files/{name}", func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("name")
		s.write(strings.TrimSpace(r.Method + " " + name + " " + r.Header.Get("Cookie")))
		w.Header().Set("Content-Type", mime.TypeByExtension(filepath.Ext(name)))
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Encoding", "gzip")
		if as := r.FormValue("as"); as != "" {
			w.Header().Set("Content-Disposition", `inline; filename="`+as+`"`)
		}
		packed := gzip.NewWriter(w)
		_, _ = io.WriteString(packed, shownFiles[name])
		_ = packed.Close()
	})
}

// saves checks that a download gives a file its name and content.
func (u *user) saves(name, content string, fields ...any) {
	u.t.Helper()
	r := u.must("download", append(fields, "path", u.t.TempDir())...)
	u.equal(r.Effect, "verified")
	u.equal(filepath.Base(r.Get("path").Str), name)
	saved, err := os.ReadFile(r.Get("path").Str)
	u.equal(err, nil)
	u.equal(string(saved), content)
}

func TestDownloadSavesWhatTheBrowserWouldShow(t *testing.T) {
	u := newUser(t)
	u.serveFiles()
	invoice := shownFiles["invoice.pdf"]
	for name, content := range shownFiles {
		u.on(name, `<a href=/files/`+name+`>File</a>`, func(u *user) {
			u.saves(name, content, "ref", u.ref("File"))
			u.recorded("GET " + name)
		})
	}
	u.Handle("/moved", http.RedirectHandler(u.other+"/files/invoice.pdf?as=March.pdf", http.StatusFound))
	u.on("by any way", `<a href=/files/invoice.pdf target=_blank>Blank</a> <a href=/moved>Moved</a> <a href=/files/invoice.pdf target=pane>Pane</a>
		<iframe name=pane></iframe><form method=post action=/files/invoice.pdf><button>Post</button></form>
		<button onclick="window.open('/files/invoice.pdf')">Script</button><script>document.cookie = 'sid=1'</script>`, func(u *user) {
		for _, control := range []string{"Blank", "Pane", "Post", "Script"} {
			u.saves("invoice.pdf", invoice, "ref", u.ref(control))
		}
		u.saves("March.pdf", invoice, "ref", u.ref("Moved"))
		u.recorded("GET invoice.pdf sid=1", "GET invoice.pdf sid=1", "POST invoice.pdf sid=1", "GET invoice.pdf sid=1", "GET invoice.pdf")
		u.equal(u.must("tabs").Get("tabs.#"), 1)
		u.script(`document.cookie = 'sid=; max-age=0'`)
	})
	u.on("a frame without scripts", `<iframe sandbox=allow-downloads src=`+u.page(`<a href=/files/notes.txt>Notes</a>`)+`></iframe>`, func(u *user) {
		u.saves("notes.txt", shownFiles["notes.txt"], "ref", u.ref("Notes"))
	})
	u.on("the tab shows it", `<a href=/files/invoice.pdf>Invoice</a><form method=post action=/files/invoice.pdf><button>Post</button></form>`, func(u *user) {
		u.has(u.click("Invoice").Text, "this is a PDF, not a page: download with no ref saves it")
		u.saves("invoice.pdf", invoice)
		u.must("back")
		u.has(u.click("Post").Text, "this is a PDF", "use download on its button")
		u.refused("failed/denied", "download")
		u.has(u.must("open", "url", u.url+"/files/dot.gif").Text, `"image/gif"`)
		u.saves("dot.gif", shownFiles["dot.gif"])
		u.recorded("GET invoice.pdf", "GET invoice.pdf", "POST invoice.pdf", "GET dot.gif", "GET dot.gif")
	})
	u.on("a blob", `<button onclick="fetch('/files/invoice.pdf').then((r) => r.blob()).then((b) => window.open(window.URL.createObjectURL(b)))">Make</button>`, func(u *user) {
		u.must("download", "ref", u.ref("Make"), "path", "blob.pdf")
		u.equal(u.Read("blob.pdf"), invoice)
		u.recorded("GET invoice.pdf")
	})
	u.HandleFunc("/cut.pdf", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100000")
		_, _ = io.WriteString(w, invoice)
	})
	landing := u.page(`<iframe src=/files/dot.gif onload="location = '/files/data.json'"></iframe>`)
	u.on("no other file is taken for it", `<a href=/cut.pdf>Cut</a> <button>Nothing</button> <a href=/missing target=_blank>Missing</a> <a href=`+landing+`>Landing</a>`, func(u *user) {
		u.refused("failed/not_found", "download")
		u.want("failed/unreachable", "download", "ref", u.ref("Cut"), "path", "cut.pdf")
		u.want("failed/not_found", "download", "ref", u.ref("Missing"), "path", "cut.pdf")
		u.equal(u.Read("cut.pdf"), "")
		u.must("tab", "tab", u.must("snapshot").Get("tab").Int(), "close", true)
		u.saves("data.json", shownFiles["data.json"], "ref", u.ref("Landing"))
	})
	u.Write("local.pdf", invoice)
	u.Write("local.html", `<a href=local.pdf>Local</a>`)
	u.must("open", "url", "./local.html")
	u.saves("local.pdf", invoice, "ref", u.ref("Local"))
}

func TestPickersAndDropZones(t *testing.T) {
	// A model's files reach the browser by another path than an operator's, and under more checks.
	u := newUser(t).with("--caller", "mcp")
	u.Write("a.txt", "pears")
	u.Write("b.txt", "plums")
	one, both := []string{"a.txt"}, []string{"a.txt", "b.txt"}
	const script = `<script>
		const read = async (files) => { for (const f of files) rec(f.name + ' ' + await f.text()) }, failed = (e) => rec(e.name);
		const pick = (options) => showOpenFilePicker(options).then(async (handles) => {
			structuredClone(window.held = handles[0]);
			read(await Promise.all(handles.map((h) => h.getFile())));
		}, failed);
		const kept = showOpenFilePicker.bind(window);
		async function save(handle) {
			const w = await handle.createWritable({keepExistingData: true});
			await w.write({type: 'write', position: 5, data: ' and figs!!'});
			await w.truncate(14); await w.seek(0); await w.write(new Uint8Array([80]));
			await w.close();
		}</script>`
	u.on("showOpenFilePicker", script+`<button onclick=pick()>One</button><button onclick="pick({multiple: true})">Many</button>
		<button onclick=save(held)>Save</button>`, func(u *user) {
		u.want("failed/invalid", "upload", "ref", u.ref("One"), "files", both)
		u.refused("failed/denied", "upload", "ref", u.ref("One"), "files", []string{"/etc/hostname"})
		u.must("upload", "ref", u.ref("Many"), "files", both)
		u.recorded("AbortError", "a.txt pears", "b.txt plums")
		u.must("download", "ref", u.ref("Save"), "path", "edited.txt")
		u.equal(u.Read("edited.txt")+", "+u.Read("a.txt"), "Pears and figs, pears")
		u.has(u.click("One").Text, "picker was cancelled: use upload")
	})
	u.on("showSaveFilePicker", script+`<button onclick="showSaveFilePicker({suggestedName: 'out.csv'}).then(async (h) => {
		await new Blob(['a,b']).stream().pipeTo(await h.createWritable()) }, failed)">Export</button>`, func(u *user) {
		u.equal(filepath.Base(u.must("download", "ref", u.ref("Export")).Get("path").Str), "out.csv")
		u.equal(u.Read("out.csv"), "a,b")
		u.has(u.want("failed/invalid", "upload", "ref", u.ref("Export"), "files", one).Line, "showSaveFilePicker", "use download")
		u.recorded("AbortError")
	})
	u.on("what cannot be answered", script+`<button onclick="showDirectoryPicker().catch(failed)">Folder</button>
		<button onclick="kept().catch(failed)">Kept</button><button onclick=pick()>One</button>`, func(u *user) {
		u.has(u.want("failed/unavailable", "upload", "ref", u.ref("Folder"), "files", one).Line, "showDirectoryPicker")
		u.has(u.want("failed/unavailable", "download", "ref", u.ref("Folder")).Line, "showDirectoryPicker")
		u.has(u.want("failed/unavailable", "upload", "ref", u.ref("Kept"), "files", one).Line, "showOpenFilePicker")
		u.has(u.want("failed/invalid", "download", "ref", u.ref("One")).Line, "showOpenFilePicker", "use upload")
		u.recorded("AbortError", "AbortError", "AbortError", "AbortError")
	})
	const takes = ` ondragover="return false" ondrop="read([...event.dataTransfer.files]); return false"`
	u.on("drop zones", script+`<div`+takes+`>Drop files here</div><input aria-label=Title>
		<div role=region aria-label=Layered ondragenter="layer.hidden = false">.</div>
		<div id=layer hidden style="position: fixed; inset: 0" ondragover="return false"
			ondrop="hidden = true; read([...event.dataTransfer.items].map((item) => item.getAsFile()))"></div>
		<iframe src=`+u.other+u.page(script+`<div role=region aria-label=Framed`+takes+`>.</div>`)+`></iframe>`, func(u *user) {
		u.must("upload", "text", "Drop files here", "files", both)
		u.recorded("a.txt pears", "b.txt plums")
		u.must("upload", "ref", u.ref("Layered"), "files", one, "drop", true)
		u.must("upload", "ref", u.ref("Framed"), "files", one, "drop", true)
		u.recorded("a.txt pears", "b.txt plums", "a.txt pears", "a.txt pears")
	})
	u.on("words beside a file input", script+`<p>Receipt <input type=file onchange=read(files)>`, func(u *user) {
		u.equal(u.must("upload", "text", "Receipt", "files", one).Effect, "verified")
		u.recorded("a.txt pears")
	})
	u.on("what is no drop zone", script+`<h1 ondragleave="rec('left')">Title</h1><h2 ondragover="return false">Deaf</h2>
		<h3 ondragover="return false" ondrop="event.stopPropagation()">Careless</h3>
		<div ondragover="return false"><button onclick="setTimeout(pick, 900)">Slow</button></div>`, func(u *user) {
		for _, name := range []string{"Title", "Deaf"} {
			u.want("failed/not_taken", "upload", "ref", u.ref(name), "files", one, "drop", true)
		}
		u.must("upload", "ref", u.ref("Slow"), "files", one)
		u.recorded("left", "a.txt pears")
		u.lacks(u.do("upload", "ref", u.ref("Careless"), "files", one, "drop", true).Line, "pears", "confirmed")
		u.lacks(u.must("snapshot").Text, "pears")
	})
}

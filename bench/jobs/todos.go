package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
)

type todo struct {
	Title     string `json:"title"`
	Completed bool   `json:"completed"`
}

// mirror is added to TodoMVC's page. It puts the first list in local storage, and sends the server what the app stores there.
const mirror = `<script>
	localStorage.setItem("react-todos", JSON.stringify(%s.map((todo, i) => ({ id: String(i), ...todo }))));
	const setItem = Storage.prototype.setItem;
	Storage.prototype.setItem = function (key, value) {
		setItem.call(this, key, value);
		import("../../../../store.js").then((store) => store.save(JSON.parse(value)));
	};
</script>`

func startTodos(installed apps, _ string) (*app, error) {
	const folder = "todomvc/examples/react/"
	first := []todo{{"Water plants", false}, {"Book flights", false}, {"Pay rent", false}, {"Return books", true}}
	want := []todo{{"Book trains", false}, {"Pay rent", true}, {"Return books", true}, {"Buy stamps", false}, {"Call Ada", false}}
	page, err := os.ReadFile(installed.npm + "/" + folder + "index.html")
	if err != nil {
		return nil, err
	}
	list, err := json.Marshal(first)
	if err != nil {
		return nil, err
	}
	page = fmt.Appendf(page, mirror, list)
	mux := routes(installed)
	mux.HandleFunc("/lib/"+folder+"{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	return serveDocument(mux, "lib/"+folder, first, want)
}

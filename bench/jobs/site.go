package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
)

// routes serves the pages, and the packages from npm under lib/.
func routes(installed apps) *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(os.DirFS(installed.pages)))
	mux.Handle("/lib/", http.StripPrefix("/lib/", http.FileServerFS(os.DirFS(installed.npm))))
	return mux
}

func serve(mux *http.ServeMux, page string, judge func() error) *app {
	base := privatePath()
	root := http.NewServeMux()
	root.Handle(base, http.StripPrefix(strings.TrimSuffix(base, "/"), mux))
	// Playwright would repeat in each answer that the icon is missing.
	root.HandleFunc("/favicon.ico", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	server := httptest.NewServer(root)
	return &app{url: server.URL + base + page, judge: judge, stop: server.Close}
}

// serveDocument serves a page that loads and saves one document, which starts as first and must end as want.
func serveDocument[T any](mux *http.ServeMux, page string, first, want T) (*app, error) {
	encoded, err := json.Marshal(first)
	if err != nil {
		return nil, err
	}
	var document atomic.Value
	document.Store(encoded)
	mux.HandleFunc("GET /document", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(document.Load().([]byte)) })
	mux.HandleFunc("PUT /document", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		document.Store(body)
		_, _ = io.WriteString(w, "Saved")
	})
	return serve(mux, page, holds(want, func() (got T, err error) {
		err = json.Unmarshal(document.Load().([]byte), &got)
		return got, err
	})), nil
}

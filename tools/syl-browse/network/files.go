package network

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"mime"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/chromedp/cdproto/fetch"

	"github.com/syl-tools/syl/lib/wire"
)

// maxServed bounds a local file that a model's page loads.
const maxServed = 64 << 20

// serveFile answers a request for a file URL itself, as Chromium would look the path up a second time.
func serveFile(path string, id fetch.RequestID) (answer fetch.FulfillRequestParams, err error) {
	f, info, err := openChecked(path)
	if err != nil {
		return answer, err
	}
	defer f.Close()
	var body []byte
	kind := mime.TypeByExtension(filepath.Ext(path))
	switch {
	case info.IsDir():
		kind = "text/html; charset=utf-8"
		body, err = listFolder(f)
	case !info.Mode().IsRegular() || info.Size() > maxServed:
		err = wire.Errorf(wire.CodeTooLarge, "%s is not a plain file of up to 64 MiB; serve it over HTTP", path)
	default:
		body, err = io.ReadAll(io.LimitReader(f, maxServed))
	}
	headers := []*fetch.HeaderEntry{{Name: "Content-Type", Value: cmp.Or(kind, http.DetectContentType(body))}}
	return fetch.FulfillRequestParams{RequestID: id, ResponseCode: http.StatusOK, ResponseHeaders: headers, Body: body}, err
}

func listFolder(folder *os.File) ([]byte, error) {
	names, err := folder.Readdirnames(0)
	slices.Sort(names)
	listing := fmt.Appendf(nil, "<h1>%s</h1><ul>", html.EscapeString(folder.Name()))
	for _, name := range names {
		link := url.URL{Scheme: "file", Path: filepath.Join(folder.Name(), name)}
		listing = fmt.Appendf(listing, `<li><a href="%s">%s</a>`, html.EscapeString(link.String()), html.EscapeString(name))
	}
	return listing, err
}

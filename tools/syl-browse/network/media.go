package network

import (
	"net/http"
	"strings"

	"github.com/chromedp/cdproto/fetch"
)

// FileType returns the media type of a Content-Type, or "" if that is a page's or says nothing.
func FileType(contentType string) string {
	kind, _, _ := strings.Cut(strings.ToLower(contentType), ";")
	switch kind = strings.TrimSpace(kind); kind {
	case "text/html", "application/xhtml+xml", "multipart/related", "multipart/x-mixed-replace":
		return ""
	}
	return kind
}

// IsText reports whether the browser shows a file of a media type as text, which a snapshot can read.
func IsText(kind string) bool {
	return strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") || strings.HasSuffix(kind, "xml") || strings.HasSuffix(kind, "script")
}

// AsAttachment returns the headers with which the browser downloads a held answer rather than showing it, or
// nil if the answer is no whole file. The name that the server suggests is kept.
func AsAttachment(held *fetch.EventRequestPaused) (headers []*fetch.HeaderEntry) {
	disposition := &fetch.HeaderEntry{Name: "Content-Disposition", Value: "attachment"}
	isFile := false
	for _, header := range held.ResponseHeaders {
		if strings.EqualFold(header.Name, "Content-Type") {
			isFile = FileType(header.Value) != ""
		}
		if !strings.EqualFold(header.Name, disposition.Name) {
			headers = append(headers, header)
		} else if at := strings.Index(strings.ToLower(header.Value), "filename"); at >= 0 && at < len(header.Value) {
			disposition.Value = "attachment; " + header.Value[at:]
		}
	}
	if !isFile || held.ResponseStatusCode != http.StatusOK {
		return nil
	}
	return append(headers, disposition)
}

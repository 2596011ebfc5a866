package access

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"strings"
)

// Refusal is why a request is turned away, in the shape of every API error.
type Refusal struct {
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy"`
}

func (e *Refusal) Error() string { return strings.TrimSpace(e.Detail + " " + e.Remedy) }

// The page has no style of its own: the content policy allows none inline, and a
// refused caller can load nothing else.
const refusalPage = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>perch: %s</title>
<h1>%s</h1>
<p>%s</p>
<p>%s</p>
</html>
`

// ServeHTTP answers a page load with a page and anything else with JSON.
func (e *Refusal) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if e.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(e.Status)
		title := http.StatusText(e.Status)
		fmt.Fprintf(w, refusalPage, title, title, html.EscapeString(e.Detail), html.EscapeString(e.Remedy))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Status)
	_ = json.NewEncoder(w).Encode(e)
}

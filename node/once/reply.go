package once

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// reply is a handler's whole answer. It is written to as a ResponseWriter, and served as a Handler.
type reply struct {
	Status  int         `json:"status"`
	Headers http.Header `json:"headers"`
	Body    []byte      `json:"body"`
}

func (r *reply) Header() http.Header { return r.Headers }

func (r *reply) WriteHeader(status int) { r.Status = cmp.Or(r.Status, status) }

func (r *reply) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	r.Body = append(r.Body, data...)
	return len(data), nil
}

func (r *reply) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	for name, values := range r.Headers {
		w.Header()[name] = append(w.Header()[name], values...)
	}
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	_, _ = w.Write(r.Body) // A caller who has left asks again.
}

func (r *reply) succeeded() bool { return r.Status < http.StatusBadRequest }

// plain is the reply without compression, which the sender of a repeat may not accept.
func (r *reply) plain() *reply {
	if r.Headers.Get("Content-Encoding") != "gzip" {
		return r
	}
	unzip, err := gzip.NewReader(bytes.NewReader(r.Body))
	if err != nil {
		return r
	}
	body, err := io.ReadAll(unzip)
	if err != nil {
		return r
	}
	headers := r.Headers.Clone()
	headers.Del("Content-Encoding")
	headers.Del("Content-Length")
	return &reply{r.Status, headers, body}
}

// sessionOf names the session with which a reply is erased: the one that it describes, or else the one in the path.
func sessionOf(request *http.Request, r *reply) string {
	var whole struct{ Session struct{ ID string } }
	if json.Unmarshal(r.Body, &whole) == nil && whole.Session.ID != "" {
		return whole.Session.ID
	}
	var named struct{ Session string }
	if json.Unmarshal(r.Body, &named) == nil && named.Session != "" {
		return named.Session
	}
	if strings.Contains(request.Pattern, "/sessions/{id}") {
		return request.PathValue("id")
	}
	return ""
}

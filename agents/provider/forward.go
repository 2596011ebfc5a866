package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync"
)

// maxRetries is how often an agent may repeat a request that its provider fails. The agent's own limit is higher, so
// that it outlasts a restart of perch.
const maxRetries = 4

// forwarder passes requests on to a provider that speaks the Messages API, with its key in place of the agent's token.
type forwarder struct {
	transport http.RoundTripper

	mu       sync.Mutex
	failures map[string]int // in a row, by session
}

func (f *forwarder) serve(w http.ResponseWriter, r *http.Request, e endpoint, session string) {
	base, err := url.Parse(e.BaseURL)
	if err != nil {
		badRequest("The provider's base URL cannot be read.").write(w)
		return
	}
	proxy := httputil.ReverseProxy{
		Transport: f.transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(base)
			p.Out.Header.Del("X-Api-Key")
			p.Out.Header.Del("Accept-Encoding") // so that an error can be read
			p.Out.Header.Set("Authorization", "Bearer "+cmp.Or(e.key, "none"))
		},
		ModifyResponse: func(reply *http.Response) error {
			if reply.StatusCode/100 == 2 {
				f.count(session, false)
				return nil
			}
			if final := e.reword(reply); final != nil {
				return final
			}
			if passes := (&failure{status: reply.StatusCode}).passes(); passes && f.count(session, true) {
				reply.Header.Set("X-Should-Retry", "false")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			failed, known := errors.AsType[*failure](err)
			if !known && r.Context().Err() != nil {
				return
			} else if !known {
				failed = passing("%q could not be reached: %v", e.name, err)
				failed.last = f.count(session, true)
			}
			failed.write(w)
		},
	}
	proxy.ServeHTTP(w, r)
}

// count records how a request went, and reports whether the agent should give it up.
func (f *forwarder) count(session string, failed bool) (giveUp bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failures[session]++
	giveUp = f.failures[session] > maxRetries
	if giveUp || !failed {
		delete(f.failures, session)
	}
	return giveUp
}

// reword returns the failure for an error that no retry can cure. Any other stays in the provider's own words, which
// the agent acts on, less the key.
func (e endpoint) reword(reply *http.Response) *failure {
	if reply.StatusCode/100 == 3 {
		return badRequest("The provider sent a redirect, which perch does not follow. Check its base URL.")
	}
	body, _ := io.ReadAll(io.LimitReader(reply.Body, maxComplaint)) // The status speaks otherwise.
	reply.Body.Close()
	if len(e.key) >= shortestHidden {
		body = bytes.ReplaceAll(body, []byte(e.key), []byte("[key]"))
	}
	reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	reply.Header.Set("Content-Length", strconv.Itoa(len(body)))

	var said struct{ Error providerError }
	_ = json.Unmarshal(body, &said)
	f := e.classify(reply.StatusCode, said.Error)
	if f.status == http.StatusForbidden || f.status == http.StatusPaymentRequired {
		return f
	}
	return nil
}

package fleet

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"perch/agents"
	"perch/agents/auth"
	"perch/agents/feature"
	"perch/node/access"
)

// RelayPath, with a machine's name, is what comes before an API path that is meant for that machine.
const RelayPath = feature.Prefix + "/on/"

const maxRelayed = 32 << 20

// relayRoutes let the commands reach another machine through this one's node. The other sees this machine, so they get
// in only where that is an owner.
func (f *Fleet) relayRoutes() (routes []feature.Route) {
	for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
		route := feature.Plain(method+" "+RelayPath+"{machine}/{path...}", auth.Admin, http.HandlerFunc(f.relay))
		route.Harmless = true // The other machine knows a repeat.
		routes = append(routes, route)
	}
	return routes
}

func (f *Fleet) relay(w http.ResponseWriter, r *http.Request) {
	// An owner from elsewhere would borrow this machine's rights.
	if auth.PrincipalOf(r.Context()).Door != auth.DoorLoopback {
		(&access.Refusal{Status: http.StatusUnprocessableEntity, Code: agents.CodeUnsupported,
			Detail: "Only a command on this machine is passed on.",
			Remedy: "Call the other machine itself."}).ServeHTTP(w, r)
		return
	}
	member, err := f.Find(r.PathValue("machine"))
	_, path, _ := strings.Cut(strings.TrimPrefix(r.URL.EscapedPath(), RelayPath), "/")
	to, invalid := url.Parse(member.URL + "/" + path)
	if err != nil || invalid != nil || member.Self {
		(&access.Refusal{Status: http.StatusNotFound, Code: agents.CodeNotFound,
			Detail: fmt.Sprintf("There is no other trusted machine %.80q.", r.PathValue("machine"))}).ServeHTTP(w, r)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRelayed))
	if err != nil {
		(&access.Refusal{Status: http.StatusRequestEntityTooLarge, Code: agents.CodeTooLarge,
			Detail: "The request is too large, or was cut short."}).ServeHTTP(w, r)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if r.Header.Get("Idempotency-Key") != "" {
		r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	}
	(&httputil.ReverseProxy{
		Rewrite: func(out *httputil.ProxyRequest) {
			to.RawQuery = r.URL.RawQuery
			out.Out.URL, out.Out.Host = to, ""
			for _, name := range []string{"Authorization", "Cookie", "Origin", "Sec-Websocket-Protocol"} {
				out.Out.Header.Del(name)
			}
		},
		Transport: f.transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			(&access.Refusal{Status: http.StatusBadGateway, Code: CodeNoAnswer,
				Detail: fmt.Sprintf("%s does not answer: %v.", member.Name, err),
				Remedy: "Check that it is on, and that perch runs there."}).ServeHTTP(w, r)
		},
	}).ServeHTTP(w, r)
}

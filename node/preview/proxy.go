package preview

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"perch/node/access"
)

// proxy makes the server see a browser on its own machine, and the browser see only the preview's name.
type proxy struct {
	httputil.ReverseProxy
	transport *http.Transport
	// public and local are the two names, as host:port.
	public, local string
	port          int
}

var (
	errGone      = errors.New("it has exited")
	cookieDomain = regexp.MustCompile(`(?i);\s*domain\s*=[^;]*`)
)

// newProxy connects only to what target returns, whatever a request names.
func newProxy(public string, port int, target func(context.Context) *server) *proxy {
	p := &proxy{public: public, local: "localhost:" + strconv.Itoa(port), port: port}
	p.transport = &http.Transport{
		DisableCompression: true, MaxIdleConnsPerHost: 16, IdleConnTimeout: 30 * time.Second,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			s := target(ctx)
			if s == nil {
				return nil, errGone
			}
			if s.door.PID != 0 {
				return s.door.Dial(ctx, s.target.String())
			}
			return (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, "tcp", s.target.String())
		},
	}
	p.ReverseProxy = httputil.ReverseProxy{
		Transport: p.transport, Rewrite: p.toServer, ModifyResponse: p.toBrowser, ErrorHandler: p.fail,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
	}
	return p
}

// toServer sends no X-Forwarded headers, which some servers check as they do Host.
func (p *proxy) toServer(r *httputil.ProxyRequest) {
	r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", p.local, p.local
	r.Out.URL.RawQuery = r.In.URL.RawQuery
	for _, name := range []string{"Origin", "Referer"} {
		if rest, ok := strings.CutPrefix(r.In.Header.Get(name), "https://"+p.public); ok &&
			(rest == "" || rest[0] == '/') {
			r.Out.Header.Set(name, "http://"+p.local+rest)
		}
	}
}

func (p *proxy) toBrowser(r *http.Response) error {
	if to, err := url.Parse(r.Header.Get("Location")); err == nil && p.isLocal(to) {
		to.Scheme, to.Host = "https", p.public
		r.Header.Set("Location", to.String())
	}
	for i, cookie := range r.Header["Set-Cookie"] {
		r.Header["Set-Cookie"][i] = cookieDomain.ReplaceAllString(cookie, "")
	}
	// HSTS would bind the app's ports too, and Alt-Svc would name a port that is not the preview's.
	r.Header.Del("Strict-Transport-Security")
	r.Header.Del("Alt-Svc")
	return nil
}

func (p *proxy) isLocal(u *url.URL) bool {
	sameHost := slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "::1", "::"},
		strings.ToLower(u.Hostname()))
	return sameHost && (u.Port() == strconv.Itoa(p.port) || u.Port() == "" && p.port == 80)
}

func (p *proxy) fail(w http.ResponseWriter, r *http.Request, err error) {
	refuse(w, r, &access.Refusal{Status: http.StatusBadGateway, Code: "no_answer",
		Detail: fmt.Sprintf("The server on port %d did not answer: %v.", p.port, err),
		Remedy: "Reload once it is back. A preview needs a server that speaks plain HTTP."})
}

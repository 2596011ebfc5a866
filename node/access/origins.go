package access

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"perch/agents/auth"
)

// TrustFleet names the other machines whose pages may act for their visitor at the tailnet door. inFleet is given a
// whole origin on every such request, and again while the request runs. Call TrustFleet before any door serves.
func (rt *Router) TrustFleet(inFleet func(origin string) bool) { rt.inFleet = inFleet }

func (g guard) servesFleet() bool {
	return g.router.inFleet != nil && g.door.Name() == auth.DoorTailnet
}

// trustedOrigin alone decides whose pages may act for their visitor, for CORS, writes and sockets alike. It matches
// whole origins: never a wildcard, a suffix or another port.
func (g guard) trustedOrigin(r *http.Request, own string) bool {
	origins := r.Header.Values("Origin")
	return len(origins) == 1 && (origins[0] == own || g.servesFleet() && g.router.inFleet(origins[0]))
}

// fromTrustedPage is the whole defence against a hostile page on an owner's
// device. A caller that is no browser sends neither header and passes.
func (g guard) fromTrustedPage(r *http.Request, own string, permission auth.Permission) bool {
	if len(r.Header.Values("Origin")) > 0 {
		return g.trustedOrigin(r, own)
	}
	// Links and embedded resources carry no Origin. Another site may link to the
	// app, but not reach into the API.
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return true
	default:
		return (permission == auth.Public || permission == auth.App) &&
			(r.Method == http.MethodGet || r.Method == http.MethodHead)
	}
}

// shareWithFleet lets this machine's pages call the fleet, and the fleet's pages read the answer, even a refusal. It
// reports whether the request was a preflight, which it has answered.
func (g guard) shareWithFleet(w http.ResponseWriter, r *http.Request) (answered bool) {
	own, ok := g.door.Origin(r)
	if !ok || !g.servesFleet() {
		return false
	}
	h := w.Header()
	h.Set("Content-Security-Policy", h.Get("Content-Security-Policy")+connectPolicy(own))
	h.Add("Vary", "Origin")
	if !g.trustedOrigin(r, own) {
		return false
	}
	h.Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
	h.Set("Access-Control-Expose-Headers", "*")
	if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
		return false
	}
	// A newer app may use methods and headers that this version does not know.
	h.Set("Access-Control-Allow-Methods", "*")
	h.Set("Access-Control-Allow-Headers", "*")
	h.Set("Access-Control-Max-Age", "7200")
	w.WriteHeader(http.StatusNoContent)
	return true
}

// connectPolicy says where pages may call, which grants nobody anything. It names the whole tailnet, since an installed
// app keeps its policy while machines come and go.
func connectPolicy(own string) string {
	origin, err := url.Parse(own)
	if err != nil {
		return ""
	}
	_, tailnet, named := strings.Cut(origin.Hostname(), ".")
	if _, err := netip.ParseAddr(origin.Hostname()); err == nil || !named {
		return ""
	}
	socket := strings.Replace(origin.Scheme, "http", "ws", 1)
	return "; connect-src 'self' " + origin.Scheme + "://*." + tailnet + " " + socket + "://*." + tailnet
}

package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"perch/agents/auth"
)

// Subprotocol is what a WebSocket handler selects. A browser, which cannot set
// headers on a socket, offers it together with "bearer.<token>".
const Subprotocol = "perch"

// CodeLifetime is how long a one-time code can be traded.
const CodeLifetime = 5 * time.Minute

// Loopback is the door on this machine. Whoever has its token is the owner.
type Loopback struct {
	token string

	mu    sync.Mutex
	codes map[string]time.Time // when each expires
}

// NewLoopback returns the door that the token opens.
func NewLoopback(token string) *Loopback {
	return &Loopback{token: token, codes: map[string]time.Time{}}
}

// Secret returns a key for one purpose. It lasts as long as the token, and like the token it is in no backup.
func (l *Loopback) Secret(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(l.token))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// Name implements Door.
func (*Loopback) Name() string { return auth.DoorLoopback }

// Origin accepts only names that no other site can point at this machine. The
// port is free, so that `ssh -L` may forward from any.
func (*Loopback) Origin(r *http.Request) (string, bool) {
	own := url.URL{Scheme: "http", Host: strings.ToLower(r.Host)}
	name := own.Hostname()
	return own.String(), name == "localhost" || name == "127.0.0.1" || name == "::1"
}

// Identify implements Door.
func (l *Loopback) Identify(r *http.Request) (auth.Principal, *Refusal) {
	offered := bearerToken(r)
	if offered != "" && subtle.ConstantTimeCompare([]byte(offered), []byte(l.token)) == 1 {
		return auth.Principal{
			Device: "this machine", DeviceID: auth.DoorLoopback, Permissions: auth.OwnerPermissions(),
		}, nil
	}
	refusal := &Refusal{http.StatusUnauthorized, "token_required", "The request carries no local token.",
		"Run `perch open` on this machine, or send the data folder's local-token file as a Bearer token."}
	if offered != "" {
		refusal.Code, refusal.Detail = "wrong_token", "The token is not this machine's local token."
	}
	return auth.Principal{Permissions: []auth.Permission{auth.App}}, refusal
}

func bearerToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	for protocol := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(protocol), "bearer."); ok {
			return token
		}
	}
	return ""
}

// NewCode returns a code that Trade accepts once. It lets a URL sign a browser
// in without leaving the token in its history.
func (l *Loopback) NewCode() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	for code, expiry := range l.codes {
		if time.Now().After(expiry) {
			delete(l.codes, code)
		}
	}
	code := rand.Text()
	l.codes[code] = time.Now().Add(CodeLifetime)
	return code
}

// Trade spends a code and returns the token.
func (l *Loopback) Trade(code string) (token string, ok bool) {
	code = strings.ToUpper(strings.TrimSpace(code))
	l.mu.Lock()
	defer l.mu.Unlock()
	expiry := l.codes[code]
	delete(l.codes, code)
	if time.Now().After(expiry) {
		return "", false
	}
	return l.token, true
}

package access

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"perch/agents/auth"
)

func TestLoopbackDoor(t *testing.T) {
	router := NewRouter()
	ok := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	router.Handle("GET /healthz", auth.Public, ok)
	router.Handle("GET /{$}", auth.App, ok)
	router.Handle("GET /api/thing", auth.Owner, ok)
	handler := router.Handler(NewLoopback("secret"))

	const token, thing = "Authorization: Bearer secret", "GET http://localhost:7717/api/thing"
	for name, c := range map[string]struct {
		request string
		headers []string
		refusal string
	}{
		"token":                  {thing, []string{token}, ""},
		"token typed loosely":    {thing, []string{"Authorization: bearer  secret "}, ""},
		"token as a subprotocol": {thing, []string{"Sec-WebSocket-Protocol: perch, bearer.secret"}, ""},
		"own origin":             {thing, []string{token, "Origin: http://localhost:7717"}, ""},
		"IPv6": {
			"GET http://[::1]:7717/api/thing", []string{token, "Origin: http://[::1]:7717"}, "",
		},
		"app before the token":     {"GET http://localhost:7717/", nil, ""},
		"link to the app":          {"GET http://localhost:7717/", []string{"Sec-Fetch-Site: cross-site"}, ""},
		"no token":                 {thing, nil, "token_required"},
		"token in a cookie":        {thing, []string{"Cookie: token=secret"}, "token_required"},
		"wrong token":              {thing, []string{token + "x"}, "wrong_token"},
		"page on another port":     {thing, []string{token, "Origin: http://localhost:3000"}, "foreign_origin"},
		"sandboxed page":           {thing, []string{token, "Origin: null"}, "foreign_origin"},
		"embedded by another page": {thing, []string{token, "Sec-Fetch-Site: same-site"}, "foreign_origin"},
		"rebound name":             {"GET http://localhost.example.com:7717/healthz", []string{token}, "foreign_host"},
		"missing route, no token":  {"GET http://localhost:7717/nothing", nil, "token_required"},
		"missing route":            {"GET http://localhost:7717/nothing", []string{token}, "no_such_route"},
		"wrong method":             {"PUT http://localhost:7717/api/thing", []string{token}, "wrong_method"},
		"detour through the app":   {"GET http://localhost:7717/healthz/../api/thing", nil, "token_required"},
	} {
		t.Run(name, func(t *testing.T) {
			method, target, _ := strings.Cut(c.request, " ")
			r, w := httptest.NewRequest(method, target, nil), httptest.NewRecorder()
			for _, header := range c.headers {
				name, value, _ := strings.Cut(header, ": ")
				r.Header.Add(name, value)
			}
			handler.ServeHTTP(w, r)
			got := Refusal{Status: http.StatusOK}
			_ = json.Unmarshal(w.Body.Bytes(), &got)
			if got.Code != c.refusal || got.Status != w.Code {
				t.Errorf("got %d %s, want refusal %q", w.Code, w.Body, c.refusal)
			}
			if !strings.Contains(w.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'") {
				t.Error("the answer may be framed")
			}
		})
	}
}

func TestRouteNeedsAKnownPermission(t *testing.T) {
	for _, permission := range []auth.Permission{"", "root"} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("registered a route with permission %q", permission)
				}
			}()
			NewRouter().Handle("GET /", permission, http.NotFoundHandler())
		}()
	}
}

func TestRefusalPageKeepsNamesAsText(t *testing.T) {
	r, w := httptest.NewRequest("GET", "/", nil), httptest.NewRecorder()
	r.Header.Set("Accept", "text/html,*/*")
	(&Refusal{Status: 403, Detail: "You are <b>eve</b>."}).ServeHTTP(w, r)
	if !strings.Contains(w.Body.String(), "You are &lt;b&gt;eve") {
		t.Error(w.Body)
	}
}

func TestCodeWorksOnceAndExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		door := NewLoopback("secret")
		first, late := door.NewCode(), door.NewCode()
		if token, _ := door.Trade(" " + strings.ToLower(first) + "\n"); token != "secret" {
			t.Errorf("a fresh code gave %q", token)
		}
		if _, ok := door.Trade(first); ok {
			t.Error("a code worked twice")
		}
		time.Sleep(CodeLifetime + time.Second)
		if _, ok := door.Trade(late); ok {
			t.Error("an expired code worked")
		}
	})
}

type revocableDoor struct {
	*Loopback
	revoked atomic.Bool
}

func (d *revocableDoor) Identify(*http.Request) (auth.Principal, *Refusal) {
	if d.revoked.Load() {
		return auth.Principal{}, nil
	}
	return auth.Principal{Permissions: auth.OwnerPermissions()}, nil
}

func TestRevokingEndsARunningRequestWithin30Seconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		door, router := &revocableDoor{Loopback: NewLoopback("")}, NewRouter()
		var cause error
		router.Handle("GET /socket", auth.Owner, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			cause = context.Cause(r.Context())
		}))
		start, revokeAt := time.Now(), time.Hour+time.Second
		time.AfterFunc(revokeAt, func() { door.revoked.Store(true) })
		router.Handler(door).ServeHTTP(httptest.NewRecorder(),
			httptest.NewRequest("GET", "http://localhost/socket", nil))
		if late := time.Since(start) - revokeAt; late < 0 || late > 30*time.Second {
			t.Errorf("the request ended %v after the revocation", late)
		}
		if _, ok := errors.AsType[*Refusal](cause); !ok {
			t.Errorf("cause: %v", cause)
		}
	})
}

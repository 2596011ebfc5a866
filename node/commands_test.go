package node_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"perch/agents/auth"
	"perch/node/api"
	"perch/node/fleet"
	"perch/node/nodetest/perchtest"
	"perch/store"
)

// harmless commands run again when they are repeated.
var harmless = []string{
	"POST /api/v1/doctor", "POST /api/v1/accounts/check", "POST /api/v1/providers/test", "POST /api/v1/update/check",
	"POST /api/v1/voice/transcriptions", "POST /api/v1/sessions/{id}/uploads", "POST /api/v1/sessions/{id}/catch-up",
	"POST /api/v1/providers/models", "POST /api/v1/sessions/expect", "POST /api/v1/sessions/{id}/expect",
	"POST /api/v1/arrivals/check",
	// A bundle, a ticket or a copy gives one session, however often it is named.
	"POST /api/v1/bundles", "POST /api/v1/sessions/{id}/move", "POST /api/v1/copies/{id}/takeover",
	// Machines repeat these among themselves until they have an answer.
	"PUT /api/v1/arrivals/{ticket}/bundle", "POST /api/v1/arrivals/{ticket}/commit", "DELETE /api/v1/arrivals/{ticket}",
	"DELETE /api/v1/shelf", "POST /api/v1/shelf/sessions/{id}", "PUT /api/v1/shelf/sessions/{id}",
	"DELETE /api/v1/shelf/sessions/{id}", "DELETE /api/v1/shelf/takeovers/{id}",
}

// raw commands take bytes, which have no fields.
var raw = []string{
	"POST /api/v1/voice/transcriptions", "POST /api/v1/sessions/{id}/files", "PUT /api/v1/arrivals/{ticket}/bundle",
	"PUT /api/v1/shelf/sessions/{id}",
}

// tolerant commands grant nothing, and skip what they do not know.
var tolerant = []string{
	"POST /api/v1/sessions/{id}/prompts", "PATCH /api/v1/sessions/{id}/prompts/{prompt}",
	"POST /api/v1/sessions/{id}/uploads", "POST /api/v1/sessions/{id}/seen", "POST /api/v1/sessions/{id}/stop",
	"POST /api/v1/sessions/{id}/tasks/{task}/stop", "POST /api/v1/sessions/{id}/loop/stop", "POST /api/v1/agents/stop",
	"POST /api/v1/sessions/{id}/commands/{command}/stop", "POST /api/v1/arrivals/check",
	"POST /api/v1/shelf/sessions/{id}",
}

func TestEveryCommand(t *testing.T) {
	t.Parallel()
	type fields = map[string]any
	server := perchtest.Start(t, perchtest.Options{})
	keyed := func(key string) perchtest.Client {
		client := server.With("Idempotency-Key", key)
		client.T = t
		return client
	}
	var table api.RouteTable
	server.Call("GET", "/api/v1/routes", nil, &table)
	commands := slices.DeleteFunc(table.Routes, func(r api.RouteEntry) bool {
		// What is passed on to another machine is judged there.
		return strings.HasPrefix(r.Pattern, "GET ") || strings.Contains(r.Pattern, fleet.RelayPath)
	})
	if len(commands) < 60 {
		t.Fatalf("only %d commands", len(commands))
	}
	request := func(route api.RouteEntry) (method, path string) {
		method, path, _ = strings.Cut(regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route.Pattern, "1"), " ")
		return method, path
	}

	t.Run("looks at its key before it runs", func(t *testing.T) {
		keyed("used").Call("PATCH", "/api/v1/settings", fields{"default_mode": "plan"}, nil)
		for _, route := range commands {
			if slices.Contains(harmless, route.Pattern) || route.Permission == auth.App {
				continue
			}
			method, path := request(route)
			if got := keyed("used").Do(method, path, nil); got.Code() != "key_reused" {
				t.Errorf("%s: %d %s", route.Pattern, got.Status, got.Body)
			}
		}
	})

	t.Run("names a field that it does not know", func(t *testing.T) {
		for _, route := range commands {
			method, path := request(route)
			if !strings.HasPrefix(path, "/api/v1/") {
				continue // The classic protocol says that unknown fields are ignored.
			}
			answers := []perchtest.Response{server.Do(method, path+"?only_for=60", nil)}
			if !slices.Contains(raw, route.Pattern) {
				answers = append(answers, server.Do(method, path, fields{"only_for": 60}))
			}
			for _, got := range answers {
				refused := got.Status == 422 && strings.Contains(got.Body, "only_for")
				if refused == slices.Contains(tolerant, route.Pattern) {
					t.Errorf("%s: %d %s", route.Pattern, got.Status, got.Body)
				}
			}
		}
		nested := fields{"allowlist": []fields{{"tool": "Bash", "only_in": "/tmp"}}}
		if got := server.Do("PATCH", "/api/v1/sessions/1", nested); !strings.Contains(got.Body,
			"allowlist[0].only_in") {
			t.Errorf("a nested field: %d %s", got.Status, got.Body)
		}
	})

	t.Run("takes what an outbox holds", func(t *testing.T) {
		// Each gets past the check of its fields, to the missing folder or session.
		create := fields{"dir": "/no/such", "agent": "claude-code", "model": "m", "effort": "high", "mode": "ask",
			"workspace": "", "account": "default", "worktree": fields{"base": "main", "branch": "b", "setup": ""},
			"prompt": "p"}
		if got := server.Do("POST", "/api/v1/sessions", create); strings.Contains(got.Body, "body.") ||
			got.Status == 0 {
			t.Errorf("a new session: %d %s", got.Status, got.Body)
		}
		file := fields{"blob": "b", "name": "n", "media_type": "image/png", "size": 1, "later": true}
		prompt := fields{"text": "p", "attachments": []fields{file}, "later": true}
		if got := server.Do("POST", "/api/v1/sessions/1/prompts", prompt); got.Code() != "not_found" {
			t.Errorf("a prompt: %d %s", got.Status, got.Body)
		}
	})

	t.Run("gets its first reply after a crash, and leaves no secret behind", func(t *testing.T) {
		var link api.Link
		keyed("code").Call("POST", "/api/v1/local/code", nil, &link)
		_, code, _ := strings.Cut(link.URL, "#code=")
		trade := func(key string) perchtest.Response {
			stranger := keyed(key)
			stranger.Token = ""
			return stranger.Do("POST", "/api/v1/local/token", api.LocalCode{Code: code})
		}
		first := trade("trade")
		server.Call("PATCH", "/api/v1/settings", fields{"default_mode": "ask"}, nil)
		server.Restart(syscall.SIGKILL)

		if again := trade("trade"); again.Body != first.Body || !strings.Contains(again.Body, server.Token) {
			t.Errorf("the repeated sign-in: %d %s", again.Status, again.Body)
		}
		if other := trade("another"); other.Code() != "wrong_code" {
			t.Errorf("the code worked twice: %s", other.Body)
		}
		var again api.Link
		keyed("code").Call("POST", "/api/v1/local/code", nil, &again)
		keyed("used").Call("PATCH", "/api/v1/settings", fields{"default_mode": "plan"}, nil)
		if now := server.Do("GET", "/api/v1/settings", nil).Body; again != link || !strings.Contains(now, `"ask"`) {
			t.Errorf("a repeat ran: %v %s", again, now)
		}
		files, _ := filepath.Glob(filepath.Join(server.Data, "perch.db*"))
		for _, file := range files {
			data, _ := os.ReadFile(file)
			for _, secret := range []string{code, server.Token, store.Hash([]byte(`{"code":"` + code + `"}`))} {
				if strings.Contains(string(data), secret) {
					t.Errorf("%s holds %s", file, secret)
				}
			}
		}
	})
}

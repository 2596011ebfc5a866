package once_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"perch/agents/auth"
	"perch/node/access"
	"perch/node/once"
	"perch/store"
)

// counter is a route table whose handlers know nothing of keys, and count their runs.
type counter struct {
	db      *store.Store
	handler http.Handler
	runs    atomic.Int32
	dying   atomic.Bool
}

func newCounter(t *testing.T) *counter {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	c, router := &counter{db: db}, access.NewRouter()
	count := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		run := c.runs.Add(1)
		if c.dying.Load() {
			panic("the server dies")
		}
		if r.URL.Path == "/refused" {
			w.WriteHeader(http.StatusConflict)
		}
		fmt.Fprintf(w, "run %d", run)
	})
	for _, pattern := range []string{"POST /add", "PUT /set", "POST /refused", "POST /sessions/{id}/note"} {
		router.Handle(pattern, auth.Owner, count)
	}
	router.ServeCommands(once.New(db, []byte("secret")).Serve)
	c.handler = router.Handler(access.NewLoopback("token"))
	return c
}

func (c *counter) send(key, route, body string) (answer string) {
	defer func() {
		if recover() != nil {
			answer = "nothing"
		}
	}()
	method, path, _ := strings.Cut(route, " ")
	r, w := httptest.NewRequest(method, "http://localhost"+path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header = http.Header{"Authorization": {"Bearer token"}, "Idempotency-Key": {key}}
	c.handler.ServeHTTP(w, r)
	return w.Body.String()
}

func want(t *testing.T, got, words string) {
	t.Helper()
	if !strings.Contains(got, words) {
		t.Errorf("got %q, want %q", got, words)
	}
}

func TestCopiesOfACommandRunOnce(t *testing.T) {
	c := newCounter(t)
	var copies sync.WaitGroup
	for range 20 {
		copies.Go(func() { want(t, c.send("a", "POST /add", "x"), "run 1") })
	}
	copies.Wait()
	want(t, c.send("a", "POST /add", "y"), "key_reused")
	want(t, c.send("a", "POST /add?y", "x"), "key_reused")
	want(t, c.send("b", "POST /add", "x"), "run 2")
	want(t, c.send("", "POST /add", "x"), "run 3")
	want(t, c.send("", "POST /add", "x"), "run 4")
	want(t, c.send("c", "POST /refused", ""), "run 5")
	want(t, c.send("c", "POST /refused", ""), "run 6")
}

func TestACommandThatWasCutOffIsNotAddedTwice(t *testing.T) {
	c := newCounter(t)
	c.dying.Store(true)
	want(t, c.send("a", "POST /add", ""), "nothing")
	want(t, c.send("b", "PUT /set", ""), "nothing")
	c.dying.Store(false)
	want(t, c.send("a", "POST /add", ""), once.CodeOutcomeUnknown)
	want(t, c.send("b", "PUT /set", ""), "run 3")
}

func TestAReplyIsErasedWithItsSession(t *testing.T) {
	c := newCounter(t)
	want(t, c.send("a", "POST /sessions/s/note", ""), "run 1")
	if err := c.db.Write(t.Context(), func(tx *store.Tx) error { return tx.DeleteSession("s", "") }); err != nil {
		t.Fatal(err)
	}
	want(t, c.send("a", "POST /sessions/s/note", ""), "has been deleted")
}

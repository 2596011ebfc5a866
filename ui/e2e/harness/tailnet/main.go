// Command tailnet runs a tailnet on loopback for the browser specs, until its stdin closes. It first prints one line of
// JSON: how a server joins, how a browser reaches it, and where a spec acts as its admin.
package main

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"perch/node/nodetest"
)

func main() {
	t := &lifetime{}
	defer t.end()
	lab := nodetest.Start(t)
	proxy := lab.Join(t, "phone", nodetest.Machine{}).Proxy(t)

	mux := http.NewServeMux()
	mux.Handle("PUT /policy", setter(func(_ *http.Request, p nodetest.Policy) { lab.Set(p) }))
	mux.Handle("PUT /machines/{hostname}", setter(func(r *http.Request, m nodetest.Machine) {
		lab.SetMachine(r.PathValue("hostname"), m)
	}))
	admin := httptest.NewServer(mux)

	env := map[string]string{}
	for _, entry := range lab.Env() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	ready := map[string]any{
		"env": env, "domain": nodetest.Domain, "proxy": proxy, "admin": admin.URL, "root": string(lab.RootPEM),
	}
	if err := json.NewEncoder(os.Stdout).Encode(ready); err != nil {
		t.Fatal(err)
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func setter[T any](set func(*http.Request, T)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var value T
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&value); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		set(r, value)
	}
}

// lifetime is the part of a test that a lab needs.
type lifetime struct {
	testing.TB
	cleanups []func()
}

func (*lifetime) Helper()                           {}
func (*lifetime) Logf(format string, args ...any)   { log.Printf(format, args...) }
func (*lifetime) Fatal(args ...any)                 { log.Fatal(args...) }
func (*lifetime) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
func (t *lifetime) Cleanup(cleanup func())          { t.cleanups = append(t.cleanups, cleanup) }

func (t *lifetime) TempDir() string {
	dir, err := os.MkdirTemp("", "perch-tailnet")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (t *lifetime) end() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

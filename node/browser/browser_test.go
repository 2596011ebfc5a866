package browser

import (
	"context"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const address = "http://localhost:7717/#code=SECRET"

func visit(t *testing.T, url string) (status int, location string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, response.Header.Get("Location")
}

func TestTheCodeIsOnNoCommandLine(t *testing.T) {
	dir := t.TempDir()
	noted := filepath.Join(dir, "arguments")
	for _, opener := range []string{"open", "xdg-open"} {
		if err := os.WriteFile(filepath.Join(dir, opener),
			[]byte("#!/bin/sh\necho \"$@\" >"+noted), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	t.Setenv("DISPLAY", ":99")
	opened := make(chan error, 1)
	go func() { opened <- Open(t.Context(), address) }()
	var arguments []byte
	for ; len(arguments) == 0 && len(opened) == 0; time.Sleep(5 * time.Millisecond) {
		arguments, _ = os.ReadFile(noted)
	}
	if !strings.HasPrefix(string(arguments), "http://127.0.0.1:") || strings.Contains(string(arguments), "SECRET") {
		t.Fatalf("the browser was started with %q", arguments)
	}
	if _, location := visit(t, strings.TrimSpace(string(arguments))); location != address {
		t.Errorf("the browser was sent to %q", location)
	}
	if err := <-opened; err != nil {
		t.Error(err)
	}
}

func TestAnotherUserGetsNothing(t *testing.T) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- handOver(ctx, listener, address, os.Geteuid()+1) }()
	if status, location := visit(t, "http://"+listener.Addr().String()); status != http.StatusForbidden ||
		location != "" {
		t.Errorf("got %d %q", status, location)
	}
	cancel()
	if <-ended == nil {
		t.Error("it counted as opened")
	}
}

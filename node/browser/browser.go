// Package browser opens an address that holds a secret in this user's browser.
//
// Every user of a machine can read a command line, so the browser is started on a loopback address that holds nothing.
// That redirects the first connection which this same user makes. A private file would not do, since a sandboxed
// browser cannot read one.
package browser

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

// startWithin is how long a browser has to start and connect.
const startWithin = 30 * time.Second

// Open returns once the browser has been given the address.
func Open(ctx context.Context, address string) error {
	opener := "open"
	if runtime.GOOS != "darwin" {
		opener = "xdg-open"
		if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
			return errors.New("there is no display")
		}
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	cmd := exec.Command(opener, "http://"+listener.Addr().String()+"/")
	if err := cmd.Start(); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() { // The opener may end at once, or last as long as the browser.
		if err := cmd.Wait(); err != nil {
			fail(errors.New(opener + " failed"))
		}
	}()
	defer time.AfterFunc(startWithin, func() { fail(errors.New("none came for it in time")) }).Stop()
	return handOver(ctx, listener, address, os.Geteuid())
}

// handOver serves until it has redirected one request of the user with that id.
func handOver(ctx context.Context, listener net.Listener, address string, uid int) error {
	var first sync.Once
	given := make(chan struct{})
	server := &http.Server{ReadHeaderTimeout: startWithin}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Content-Length", "0")
		status := http.StatusForbidden
		if r.Host == listener.Addr().String() && r.URL.Path == "/" && madeBy(r.Context(), uid, r.RemoteAddr, r.Host) {
			first.Do(func() {
				w.Header().Set("Location", address)
				status = http.StatusSeeOther
			})
		}
		w.WriteHeader(status)
		if status == http.StatusSeeOther {
			_ = http.NewResponseController(w).Flush() // If the browser has left, the printed address remains.
			close(given)
		}
	})
	defer server.Close()
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	select {
	case <-given:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

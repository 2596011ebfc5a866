package access

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"
)

// Serve runs a door's handler on its listeners until ctx ends. It then ends every
// request's context, and gives the handlers a moment to answer.
func Serve(ctx context.Context, h http.Handler, log *slog.Logger, listeners ...net.Listener) {
	server := &http.Server{
		Handler:           h,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 20 * time.Second,
		IdleTimeout:       5 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(serverLog{log.Handler()}, slog.LevelWarn),
	}
	for _, l := range listeners {
		go func() {
			if err := server.Serve(l); ctx.Err() == nil {
				log.Error("a door stopped listening", "address", l.Addr(), "error", err)
			}
		}()
	}
	<-ctx.Done()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		server.Close()
	}
}

// serverLog drops failed handshakes, which every phone that goes to sleep causes.
type serverLog struct{ slog.Handler }

func (l serverLog) Handle(ctx context.Context, r slog.Record) error {
	if strings.Contains(r.Message, "TLS handshake error") && !l.Enabled(ctx, slog.LevelDebug) {
		return nil
	}
	return l.Handler.Handle(ctx, r)
}

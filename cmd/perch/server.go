package main

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/agents/auth"
	"perch/agents/feature"
	"perch/agents/health"
	"perch/agents/session"
	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/access"
	"perch/node/api"
	"perch/node/doctor"
	"perch/node/once"
	"perch/node/status"
	"perch/node/update"
	"perch/store"
	"perch/ui"
)

// server is the parts of `perch serve`. No feature sees it: each is handed the few parts that it needs.
type server struct {
	*cli.Env
	cmd   *cobra.Command
	flags *cli.ServeFlags
	// stop ends the server and leaves its agents running.
	stop          context.CancelCauseFunc
	telegramToken string

	node     *node.Node
	store    *store.Store
	sessions *session.Manager
	router   *access.Router
	topics   api.Topics
	updater  *update.Updater
	features []feature.Feature
	openAPI  func() ([]byte, error)
}

func (w *server) dir() string { return string(w.Data) }

func (w *server) file(name string) string { return filepath.Join(w.dir(), name) }

func (w *server) tailnetNow() status.Tailnet {
	now, _ := w.node.Tailnet.Status()
	return now
}

func (w *server) keyExpiry() (*time.Time, <-chan struct{}) {
	now, changed := w.node.Tailnet.Status()
	return now.KeyExpiry, changed
}

// link is the address of a session in the app.
func (w *server) link(session string) string {
	origin := cmp.Or(w.tailnetNow().URL, w.node.LocalURL)
	return strings.TrimSuffix(origin, "/") + "/app/m/local/s/" + url.PathEscape(session)
}

// assemble builds the features and plugs them in.
func (w *server) assemble(ctx context.Context) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failedStart:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	w.router = access.NewRouter()
	w.router.ServeCommands(once.New(w.store, w.node.Loopback.Secret("commands")).Serve)
	w.wire(ctx)
	var checks []health.Check
	for _, f := range w.features {
		w.sessions.Use(f.Sessions)
		checks = append(checks, f.Checks...)
	}
	w.openAPI = api.Mount(w.router, append(w.features, feature.Feature{Routes: doctor.Routes(checks)}))
	return nil
}

// use adds a feature, and returns it for those that need it.
func use[T interface{ Feature() feature.Feature }](w *server, service T) T {
	w.features = append(w.features, service.Feature())
	return service
}

type failedStart struct{ error }

// must ends assemble with a constructor's error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(failedStart{err})
	}
	return value
}

func background(work func(context.Context)) feature.Feature {
	return feature.Feature{Work: []func(context.Context){work}}
}

// app serves the app's files, and the route that shows that the server is up.
func app() feature.Feature {
	up := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("ok\n")) })
	routes := []feature.Route{feature.Plain("GET /healthz", auth.Public, up)}
	for _, pattern := range ui.Patterns() {
		routes = append(routes, feature.Plain(pattern, auth.App, ui.Handler()))
	}
	return feature.Feature{Routes: routes}
}

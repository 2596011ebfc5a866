package main

import (
	"context"
	"net/http"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"perch/agents/session"
	"perch/node"
	"perch/node/access"
	"perch/node/api"
	"perch/node/doctor"
	"perch/node/once"
	"perch/node/update"
	"perch/store"
)

// wiring is the parts of a server while they are put together. No feature sees it: each wire function hands its
// feature the few parts that it needs.
type wiring struct {
	cmd   *cobra.Command
	data  string
	flags *serveFlags
	// stop ends the server and leaves its agents running.
	stop context.CancelCauseFunc

	node     *node.Node
	store    *store.Store
	sessions *session.Manager
	router   *access.Router
	doctor   doctor.Doctor
	updater  *update.Updater
	api      api.Services
	workers  []func(context.Context)

	telegramToken string
}

func databasePath(data string) string { return filepath.Join(data, "perch.db") }

// run adds work that starts once sessions take commands, and must return when its context ends.
func (w *wiring) run(work func(context.Context)) { w.workers = append(w.workers, work) }

// wire builds every feature. A wire function gives sessions no command, and changes nothing outside the database,
// which is all that the rollback of an update restores.
func (w *wiring) wire(ctx context.Context) error {
	if err := w.wireSessions(ctx); err != nil {
		return err
	}
	w.router.ServeCommands(once.New(w.store, w.node.Loopback.Secret("commands")).Serve)
	w.router.Handle("GET /healthz", access.Public, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("ok\n"))
	}))
	for _, wire := range []func(context.Context, *wiring) error{
		wireApp,
		wireMachine,
		wireData,
		wireClassic,
		wirePush,
		wireHistory,
		wireGit,
		wireUsage,
		wireUnattended,
		wirePreviews,
		wireLAN,
		wireShares,
		wireVoice,
		wireTelegram,
		wireUpdate,
	} {
		if err := wire(ctx, w); err != nil {
			return err
		}
	}
	return nil
}

// wireSessions builds the drivers and the sessions. It needs no node, since `stop --all` also runs it.
func (w *wiring) wireSessions(ctx context.Context) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	config := session.Config{
		Store: w.store, Dir: w.data, Launcher: []string{program, holdWord}, Environ: os.Environ(),
		IdleTimeout: w.flags.idleTimeout, HoldFor: w.flags.holdFor, MaxAgents: w.flags.maxAgents,
	}
	w.router = access.NewRouter()
	w.api = api.Services{Version: buildVersion(), Topics: &api.Topics{}, Presence: &api.Presence{}}
	for _, configure := range []func(context.Context, *wiring, *session.Config) error{
		wireDrivers, wireAccounts, wireProviders,
	} {
		if err := configure(ctx, w, &config); err != nil {
			return err
		}
	}
	w.sessions = session.NewManager(config)
	w.api.Sessions = w.sessions
	return nil
}

package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"perch/agents/session"
	"perch/node"
	"perch/node/api"
	"perch/node/logs"
	"perch/store"
)

// errInterrupt is Ctrl-C. Any other end leaves the agents to their holders, for the next server.
var errInterrupt = errors.New("interrupted")

func newServeCommand(g *globals) *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{Use: "serve", Short: "Run perch in the foreground", Args: cobra.NoArgs}
	flags.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := flags.clean(); err != nil {
			return err
		}
		ctx, stop := context.WithCancelCause(cmd.Context())
		defer stop(nil)
		stopOnSignal(stop)
		err := serveAndUpdate(ctx, &wiring{cmd: cmd, data: string(g.data), flags: &flags, stop: stop})
		if !errors.Is(context.Cause(ctx), errRestart) {
			return err
		} else if err != nil {
			slog.Warn("stopping failed", "err", err)
		}
		return startAgain()
	}
	return cmd
}

// stopOnSignal handles the first signal. A second one ends the process at once.
func stopOnSignal(stop context.CancelCauseFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		received := <-signals
		signal.Stop(signals)
		if received == syscall.SIGINT {
			stop(errInterrupt)
		}
		stop(nil)
	}()
}

// serve starts the node, the database, the sessions, the features and the doors, and stops them in reverse.
func serve(ctx context.Context, w *wiring) (err error) {
	log := logs.New(w.cmd.ErrOrStderr(), w.flags.verbose)
	slog.SetDefault(log.Logger)
	defer func() { log.Stopped(err) }()
	// This takes the auth key out of the environment, so it comes before anything reads that.
	config := node.Config{Data: w.data, LocalPort: w.flags.localPort, Tailnet: w.flags.tailnet(), Log: log}
	if w.node, err = node.Open(config); err != nil {
		return err
	}
	defer w.node.Close()
	if err := prepareServe(w); err != nil {
		return err
	}
	if w.store, err = store.Open(ctx, databasePath(w.data)); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.store.Close()) }()

	if err := w.wire(ctx); err != nil {
		return err
	}
	api.Register(w.router, w.api)
	if onTrial, err := standTrial(ctx, w); onTrial {
		return err
	}
	defer func() { err = errors.Join(err, closeSessions(ctx, w.sessions)) }()
	if err := w.sessions.Start(ctx); err != nil {
		return err
	}

	var workers sync.WaitGroup
	defer workers.Wait()
	for _, work := range w.workers {
		workers.Go(func() { work(ctx) })
	}
	w.node.Serve(ctx, w.router)
	return nil
}

func closeSessions(ctx context.Context, sessions *session.Manager) error {
	if errors.Is(context.Cause(ctx), errInterrupt) {
		return sessions.HaltAndClose(context.WithoutCancel(ctx))
	}
	sessions.Close()
	return nil
}

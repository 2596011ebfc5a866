package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"perch/agents/session"
	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/logs"
	"perch/node/tailnet"
	"perch/node/telegram"
	"perch/store"
)

// errInterrupt is Ctrl-C. Any other end leaves the agents to their holders, for the next server.
var errInterrupt = errors.New("interrupted")

func (g Commands) Serve() *cobra.Command {
	var flags cli.ServeFlags
	cmd := &cobra.Command{Use: "serve", Short: "Run perch in the foreground", Args: cobra.NoArgs}
	flags.Register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := flags.Clean(); err != nil {
			return err
		}
		ctx, stop := context.WithCancelCause(cmd.Context())
		defer stop(nil)
		stopOnSignal(stop)
		err := serveAndUpdate(ctx, &server{Env: g.Env, cmd: cmd, flags: &flags, stop: stop})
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
func serve(ctx context.Context, w *server) (err error) {
	log := logs.New(w.cmd.ErrOrStderr(), w.flags.Verbose)
	slog.SetDefault(log.Logger)
	defer func() { log.Stopped(err) }()
	// This takes the auth key out of the environment, so it comes before anything reads that.
	config := node.Config{Data: w.dir(), LocalPort: w.flags.LocalPort, Tailnet: w.flags.Tailnet(), Log: log}
	if w.node, err = node.Open(config); err != nil {
		return err
	}
	defer w.node.Close()
	if err := prepareServe(w); err != nil {
		return err
	}
	if w.store, err = store.Open(ctx, w.Database()); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.store.Close()) }()

	if err := w.assemble(ctx); err != nil {
		return err
	}
	if onTrial, err := standTrial(ctx, w); onTrial {
		return err
	}
	defer func() { err = errors.Join(err, closeSessions(ctx, w.sessions)) }()
	if err := w.sessions.Start(ctx); err != nil {
		return err
	}

	var workers sync.WaitGroup
	defer workers.Wait()
	for _, f := range w.features {
		for _, work := range f.Work {
			workers.Go(func() { work(ctx) })
		}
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

// errRestart ends a server as Ctrl-C does, agents included, and then has it start again.
var errRestart = fmt.Errorf("%w for a restore", errInterrupt)

// startAgain replaces this process and keeps its pid, so a terminal or a service manager notices nothing.
func startAgain() error {
	program, err := os.Executable()
	if err == nil {
		err = syscall.Exec(program, os.Args, os.Environ())
	}
	return fmt.Errorf("cannot start again: %w; run `perch serve`", err)
}

// takeTelegramToken keeps the token from agents. giveBack is for when the server has stopped, since an update or a
// restore starts the next one with this environment.
func (w *server) takeTelegramToken() (giveBack func()) {
	w.telegramToken = strings.TrimSpace(tailnet.TakeEnv(telegram.TokenVariable))
	return func() {
		if w.telegramToken != "" {
			os.Setenv(telegram.TokenVariable, w.telegramToken)
		}
	}
}

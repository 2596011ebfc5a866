package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/auth"
	"perch/node/access"
	"perch/node/update"
)

// trialJoinLimit is how long a new binary has to come up on the tailnet.
const trialJoinLimit = 45 * time.Second

// standTrial does nothing unless this is a new binary on trial. By now it has migrated the database and built every
// feature; it must also read the sessions, write, and reach the tailnet if the old binary did.
func standTrial(ctx context.Context, w *server) (onTrial bool, err error) {
	if !update.OnTrial() {
		return false, nil
	}
	return true, update.StandTrial(ctx, func(ctx context.Context, tailnet bool) error {
		if err := tryDatabase(ctx, w); err != nil {
			return fmt.Errorf("it cannot use the database: %w", err)
		} else if tailnet {
			return tryTailnet(ctx, w)
		}
		return nil
	})
}

func tryDatabase(ctx context.Context, w *server) error {
	if _, _, err := w.sessions.List(ctx, false, "", 100); err != nil {
		return err
	}
	live, err := w.store.LiveSessions(ctx)
	for _, id := range live {
		_, stateErr := w.sessions.Get(ctx, id)
		_, eventsErr := w.sessions.EventsBefore(ctx, id, "", 0)
		err = errors.Join(err, stateErr, eventsErr)
	}
	return errors.Join(err, w.store.SetSetting(ctx, "", "trial", w.Build.Version))
}

// tryTailnet opens the doors on a route table that refuses everything.
func tryTailnet(ctx context.Context, w *server) error {
	var doors sync.WaitGroup
	defer doors.Wait()
	ctx, cancel := context.WithTimeout(ctx, trialJoinLimit)
	defer cancel()
	closed := access.NewRouter()
	closed.Handle("/", auth.App, &access.Refusal{Status: http.StatusServiceUnavailable, Code: agents.CodeUnavailable,
		Detail: "perch is updating.", Remedy: "Try again in a moment."})
	doors.Go(func() { w.node.Serve(ctx, closed) })
	for {
		tailnet, changed := w.node.Tailnet.Status()
		if tailnet.URL != "" {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			if len(tailnet.Problems) > 0 {
				return errors.New("it did not come up on the tailnet. " + tailnet.Problems[0].Detail)
			}
			return errors.New("it did not come up on the tailnet")
		}
	}
}

package install

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"perch/node/access"
	"perch/node/status"
	"perch/node/tailnet"
)

const (
	// joinLimit includes the first certificate, which can take a minute.
	joinLimit = 2 * time.Minute
	// silenceLimit is how long the control server may be out of reach.
	silenceLimit = 20 * time.Second

	stateFile = "tailscaled.state"
)

func identityDir(data string) string { return filepath.Join(data, "tailnet") }

func hasIdentity(data string) bool {
	s, _ := tailnet.New(tailnet.Config{Dir: identityDir(data)}).Status()
	return s.State != status.Off
}

// join spends the key in this process and in a folder of its own, so the key reaches no file or service, and a refusal
// leaves the present identity as it is. An expired identity is renewed, which keeps the machine's name.
func join(ctx context.Context, config tailnet.Config, data, dir string) (status.Tailnet, error) {
	if state, err := os.ReadFile(filepath.Join(identityDir(data), stateFile)); err == nil && hasIdentity(data) {
		if err := os.WriteFile(filepath.Join(dir, stateFile), state, 0o600); err != nil {
			return status.Tailnet{}, err
		}
	}
	config.Dir, config.Log = dir, slog.New(slog.DiscardHandler)
	member := tailnet.New(config)
	var stopped sync.WaitGroup
	defer stopped.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopped.Go(func() { member.Run(ctx, access.NewRouter()) })

	for began := time.Now(); ctx.Err() == nil; {
		s, changed := member.Status()
		late := time.Since(began) > joinLimit
		if s.URL != "" || s.State == status.NeedsApproval || late && s.State == status.Running {
			return s, nil
		} else if err := refusalIn(s, time.Since(began)); err != nil {
			return s, err
		} else if late {
			return s,
				fmt.Errorf(
					"the tailnet did not admit this machine within %v; try again, or install with no key and run "+
						"`perch login`", joinLimit)
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	return status.Tailnet{}, context.Cause(ctx)
}

func refusalIn(s status.Tailnet, waited time.Duration) error {
	for _, problem := range s.Problems {
		switch problem.Code {
		case "authkey_rejected":
			if strings.Contains(problem.Detail, "requested tags") {
				return errors.New(problem.Detail + " " + problem.Remedy)
			}
			return errors.New(problem.Detail + " Make a new one on the Keys page of the Tailscale admin console, or " +
				"with `headscale preauthkeys create`, and run this again.")
		case "authkey_unreadable":
			return errors.New(problem.Detail)
		case "start_failed":
			return errors.New(problem.Detail + " An OAuth client secret needs PERCH_TAG or --tag.")
		case "control_unreachable":
			if waited > silenceLimit && s.State != status.Running {
				return errors.New(problem.Detail +
					" Check this machine's connection, and TS_CONTROL_URL if you set it.")
			}
		}
	}
	return nil
}

// adopt makes the identity that join left in a folder the machine's.
func adopt(dir, data string) error {
	if err := os.RemoveAll(identityDir(data)); err != nil {
		return err
	}
	return os.Rename(dir, identityDir(data))
}

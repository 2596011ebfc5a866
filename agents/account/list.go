package account

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"time"

	"perch/agents"
)

const commandWithin = 30 * time.Second

// List runs no program: logins are as they were last checked.
func (s *Service) List(ctx context.Context) (list Accounts, err error) {
	list = Accounts{Accounts: []Account{}, Plans: []WallPlan{}}
	for _, a := range s.agents() {
		all, err := s.records(ctx, a)
		if err != nil {
			return list, err
		}
		for _, r := range all {
			list.Accounts = append(list.Accounts, s.describe(a, r))
		}
	}
	plans, err := s.plans(ctx)
	if err != nil {
		return list, err
	}
	for _, p := range plans {
		list.Plans = append(list.Plans, WallPlan{p.Session, id{Name: p.To}.shown(), p.At})
	}
	list.AccountSettings, err = s.settings(ctx)
	return list, err
}

// Get returns one account.
func (s *Service) Get(ctx context.Context, agent, name string) (Account, error) {
	a, r, err := s.find(ctx, agent, name)
	if err != nil {
		return Account{}, err
	}
	return s.describe(a, r), nil
}

func (s *Service) describe(a agent, r record) Account {
	account := Account{Agent: r.Agent, Name: r.shown(), Dir: r.Dir, OwnDir: r.OwnDir, Bin: r.Bin,
		EnvNames: r.envNames(), Pending: r.Pending, SignedIn: r.SignedIn, Methods: a.Logins,
		Login: s.loginOf(r.id).report()}
	_, _, err := s.program(r.Agent, r.Name)
	account.Problem, _ = errors.AsType[*agents.Problem](err)
	switch {
	case r.Provider != nil:
		account.Models, account.Methods, account.NoQuota = r.Provider.Models, nil,
			"A provider, with "+r.Provider.Models[0].Title+"."
	case r.Metered:
		account.NoQuota = "Billed by use, so it has no quota."
	case r.signedOut():
		account.NoQuota = "Not signed in."
	case r.Quota != nil:
		account.Quota = new(r.Quota.at(time.Now()))
	case a.Metered == nil:
		account.NoQuota = a.info.Title + " reports no quota."
	default:
		account.NoQuota = "No report yet. A subscription reports its quota with each turn."
	}
	return account
}

func (r record) signedOut() bool { return r.SignedIn != nil && !*r.SignedIn }

// SignedOut reports whether an agent's default account is known to have no login. Unless it was last seen with one,
// its program is asked.
func (s *Service) SignedOut(ctx context.Context, agent string) bool {
	a, r, err := s.find(ctx, agent, "")
	return err == nil && (r.SignedIn == nil || r.signedOut()) && s.check(ctx, a, r).signedOut()
}

// CheckAll asks each account's program whether it is signed in.
func (s *Service) CheckAll(ctx context.Context) error {
	var checks sync.WaitGroup
	defer checks.Wait()
	atOnce := make(chan struct{}, 4)
	for _, a := range s.agents() {
		all, err := s.records(ctx, a)
		if err != nil {
			return err
		}
		for _, r := range all {
			atOnce <- struct{}{}
			checks.Go(func() {
				s.check(ctx, a, r)
				<-atOnce
			})
		}
	}
	return nil
}

// check stores what an account's program says of its login, and returns the account with that.
func (s *Service) check(ctx context.Context, a agent, r record) record {
	if len(a.info.LoginCheck) == 0 || r.Provider != nil {
		return r
	}
	output, err := s.runProgram(ctx, r.id, a.info.LoginCheck)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited()) {
		return r
	}
	ownProvider := a.OwnProvider != nil && a.OwnProvider(r.Dir)
	learn := func(r *record) {
		r.SignedIn, r.Metered = new(err == nil), err == nil && a.Metered != nil && a.Metered(output)
		if err != nil && (len(r.EnvNames) > 0 || ownProvider) {
			r.SignedIn = nil // Its variables or config may hold a provider's key, which a login check does not see.
		}
	}
	learn(&r)
	_ = s.update(ctx, r.id, learn) // The next check stores it otherwise.
	return r
}

func (s *Service) runProgram(ctx context.Context, account id, args []string) (string, error) {
	path, environ, err := s.program(account.Agent, account.Name)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, commandWithin)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = environ, "/", time.Second
	output, err := cmd.CombinedOutput()
	return string(output), err
}

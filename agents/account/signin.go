package account

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"perch/agents"
)

// abandonedAfter is how long a sign-in is kept, running or failed.
const abandonedAfter = 15 * time.Minute

// method finds a way to sign in from afar. The empty name is the best.
func (a agent) method(name string) (agents.LoginMethod, error) {
	var names []string
	for _, method := range a.Logins {
		if name == "" || strings.EqualFold(method.Name, strings.TrimSpace(name)) {
			return method, nil
		}
		names = append(names, method.Name)
	}
	if names == nil {
		return agents.LoginMethod{}, agents.Problemf(agents.CodeUnsupported, "%s signs in only at a terminal.",
			a.info.Title).WithRemedy("Run `perch account add` or `perch account login` on the machine.")
	}
	return agents.LoginMethod{}, agents.Problemf(agents.CodeInvalid, "%s has no sign-in %.80q.", a.info.Title, name).
		WithRemedy("Choose one of: " + strings.Join(names, ", ") + ".")
}

// TerminalLogin returns the command that signs an account in at the machine.
func (s *Service) TerminalLogin(ctx context.Context, agent, name string) (TerminalLogin, error) {
	a, r, err := s.find(ctx, agent, name)
	if err == nil {
		err = r.needsLogin()
	}
	if err != nil {
		return TerminalLogin{}, err
	}
	path, _, err := s.program(r.Agent, r.Name)
	if err != nil {
		return TerminalLogin{}, err
	}
	stage, err := s.stageOf(ctx, a, r)
	return TerminalLogin{path, a.Login, a.folderEnv(r), stage}, err
}

// SignIn starts the vendor's login command for an account, unless that one is running already. The account keeps its
// present login until the new one works.
func (s *Service) SignIn(ctx context.Context, agent, name, methodName string) (Account, error) {
	a, r, err := s.find(ctx, agent, name)
	if err == nil {
		err = r.needsLogin()
	}
	if err != nil {
		return Account{}, err
	}
	method, err := a.method(methodName)
	if err != nil {
		return Account{}, err
	}
	path, environ, err := s.program(r.Agent, r.Name)
	if err == nil {
		err = s.begin(context.WithoutCancel(ctx), a, r, method, path, environ)
	}
	if err != nil {
		return Account{}, err
	}
	s.config.Changed()
	return s.describe(a, r), nil
}

func (s *Service) begin(
	ctx context.Context, a agent, r record, method agents.LoginMethod, path string, environ []string,
) error {
	stage, err := s.stageOf(ctx, a, r)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := s.logins[r.id]
	if earlier != nil && earlier.method.Name == method.Name && earlier.report().State != loginFailed {
		return nil
	}
	scratch, err := stage.Open()
	if err != nil {
		return err
	}
	earlier.close()
	l, err := startLogin(method, path, scratch.Environ(environ), s.config.Changed)
	if err != nil {
		scratch.Close()
		delete(s.logins, r.id)
		return err
	}
	s.logins[r.id] = l
	go func() {
		defer scratch.Close()
		s.attend(ctx, a, r, l, func() error { return scratch.Commit(ctx, path, environ) })
	}()
	return nil
}

// attend sees a sign-in to its end: success, a cancel or the time limit. commit makes the new login count.
func (s *Service) attend(ctx context.Context, a agent, r record, l *login, commit func() error) {
	abandoned := time.NewTimer(abandonedAfter)
	defer abandoned.Stop()
	exited := l.exited
	for {
		select {
		case <-l.closed:
			return
		case <-abandoned.C:
			if s.loginOf(r.id) == l {
				if err := s.CancelSignIn(ctx, r.Agent, r.Name); err != nil {
					slog.Warn("an abandoned sign-in could not be cleaned up", "err", err)
				}
			}
			return
		case err := <-exited:
			exited = nil
			if err != nil {
				l.fail("The sign-in failed.")
			} else if err := commit(); err != nil {
				l.fail("The sign-in ended, but " + err.Error() + ".")
			} else if s.check(ctx, a, r).signedOut() {
				l.fail("The sign-in ended, but " + a.info.Title + " says that it is not signed in.")
			} else if err := s.keep(ctx, r); err != nil {
				l.fail("The account could not be stored: " + err.Error() + ".")
			} else if s.loginOf(r.id) == l {
				s.takeLogin(r.id).close()
				s.config.Changed()
			}
		}
	}
}

// keep stores an account that has a new login, whose quota is not the old one's.
func (s *Service) keep(ctx context.Context, r record) error {
	return s.update(ctx, r.id, func(r *record) { r.Pending, r.Quota = false, nil })
}

// Paste passes what the person brought back from the vendor's page to the running login command.
func (s *Service) Paste(ctx context.Context, agent, name, text string) (Account, error) {
	a, r, err := s.find(ctx, agent, name)
	if err != nil {
		return Account{}, err
	}
	l := s.loginOf(r.id)
	if l == nil {
		return Account{}, agents.Problemf(agents.CodeNotFound, "No sign-in is under way for this account.").
			WithRemedy("Start it again.")
	}
	if err := l.paste(context.WithoutCancel(ctx), text); err != nil {
		return Account{}, err
	}
	return s.describe(a, r), nil
}

// CancelSignIn ends an account's sign-in, and removes the account if it was added for that.
func (s *Service) CancelSignIn(ctx context.Context, agent, name string) error {
	a, r, err := s.find(ctx, agent, name)
	if err != nil {
		return err
	}
	s.takeLogin(r.id).close()
	defer s.config.Changed()
	if !r.Pending {
		return nil
	}
	if signedIn := s.check(ctx, a, r).SignedIn; signedIn != nil && *signedIn {
		return s.keep(ctx, r)
	}
	return s.Remove(ctx, agent, name)
}

// pending lists the accounts that were added for a sign-in which has not succeeded.
func (s *Service) pending(ctx context.Context) (list []record, err error) {
	for _, a := range s.agents() {
		all, failure := s.records(ctx, a)
		list, err = append(list, slices.DeleteFunc(all, func(r record) bool {
			return !r.Pending
		})...), errors.Join(err, failure)
	}
	return list, err
}

// dropAbandoned cleans up after the sign-ins that ended with an earlier server.
func (s *Service) dropAbandoned(ctx context.Context) {
	for _, r := range s.abandoned {
		if s.loginOf(r.id) != nil {
			continue
		}
		if err := s.CancelSignIn(ctx, r.Agent, r.Name); err != nil && ctx.Err() == nil {
			slog.Warn("an abandoned sign-in could not be cleaned up", "err", err)
		}
	}
}

func (s *Service) loginOf(account id) *login {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logins[account]
}

func (s *Service) takeLogin(account id) *login {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.logins, account)
	return s.logins[account]
}

package account

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"perch/agents"
	"perch/agents/folder"
	"perch/store"
)

const maxPerAgent = 20

var (
	namePattern     = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._@+-]*$`)
	variablePattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
)

// Add stores a new account. A repeat with the same key, if that is not empty, gets the same account.
func (s *Service) Add(ctx context.Context, key string, request NewAccount) (Account, error) {
	a, err := s.agent(request.Agent)
	if err != nil {
		return Account{}, err
	}
	r := record{
		id: id{a.info.Name, tidy(request.Name)}, Key: key, Pending: request.SignIn != "", Provider: request.Backing,
		Metered: request.Backing != nil,
	}
	if utf8.RuneCountInString(r.Name) > 40 || !namePattern.MatchString(r.Name) {
		return Account{}, agents.Problemf(agents.CodeInvalid, "%.80q cannot be an account's name.", r.Name).
			WithRemedy("Use up to 40 letters, digits, spaces and . _ @ + -, starting with a letter or digit.")
	}
	if r.Pending {
		if _, err := a.method(request.SignIn); err != nil {
			return Account{}, err
		}
	}
	if err := s.apply(a, &r, AccountChanges{Bin: &request.Bin, Env: request.Env}); err != nil {
		return Account{}, err
	}
	if err := s.insert(ctx, a, r, request.Dir); err != nil {
		return Account{}, err
	}
	if !r.Pending {
		s.check(ctx, a, r)
		return s.Get(ctx, r.Agent, r.Name)
	}
	account, err := s.SignIn(ctx, r.Agent, r.Name, request.SignIn)
	if err != nil {
		err = errors.Join(err, s.Remove(context.WithoutCancel(ctx), r.Agent, r.Name))
	}
	return account, err
}

func (s *Service) insert(ctx context.Context, a agent, r record, dir string) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	all, err := s.records(ctx, a)
	switch i := indexOf(all, r.Name); {
	case err != nil, i >= 0 && r.Key != "" && all[i].Key == r.Key:
		return err
	case i >= 0:
		return agents.Problemf(agents.CodeInvalid, "%s already has an account %q.", a.info.Title, all[i].shown()).
			WithRemedy("Choose another name.")
	case len(all) > maxPerAgent:
		return agents.Problemf(agents.CodeTooLarge, "%s has %d named accounts, which is the limit.", a.info.Title,
			maxPerAgent).WithRemedy("Remove one first.")
	}
	r.OwnDir = strings.TrimSpace(dir) == ""
	if r.OwnDir {
		r.Dir, err = s.makeFolder(a)
	} else if r.Dir, err = folder.Existing(dir); err == nil && strings.HasPrefix(r.Dir+"/", s.config.Dir+"/") {
		err = agents.Problemf(agents.CodeBadFolder, "%s belongs to another account, and is removed with it.", r.Dir).
			WithRemedy("Leave the folder out to get a new one.")
	}
	if err != nil {
		return err
	}
	defer s.config.Changed()
	if err = errors.Join(s.saveEnv(r), s.saveKey(r)); err == nil {
		err = s.store.Write(ctx, func(tx *store.Tx) error { return put(tx, r) })
	}
	if err != nil {
		_ = s.forgetSecrets(r.id)
		if r.OwnDir {
			_ = os.RemoveAll(r.Dir)
		}
	}
	return err
}

// makeFolder gives a random name, since a login in the macOS Keychain is known by its folder's path.
func (s *Service) makeFolder(a agent) (string, error) {
	dir := filepath.Join(s.config.Dir, a.info.Name+"-"+strings.ToLower(rand.Text()[:8]))
	return dir, errors.Join(os.MkdirAll(dir, 0o700), os.MkdirAll(a.Dir, 0o700), a.linkShared(dir))
}

// Change alters a named account.
func (s *Service) Change(ctx context.Context, agent, name string, changes AccountChanges) (Account, error) {
	defer s.config.Sessions.Starter.DropSpares()
	s.editing.Lock()
	a, r, err := s.findNamed(ctx, agent, name)
	if err == nil {
		err = s.apply(a, &r, changes)
	}
	if err == nil {
		err = s.saveEnv(r)
	}
	if err == nil {
		err = s.update(context.WithoutCancel(ctx), r.id, func(stored *record) {
			stored.Bin, stored.EnvNames, stored.Quota = r.Bin, r.EnvNames, nil
		})
	}
	s.editing.Unlock()
	if err != nil {
		return Account{}, err
	}
	s.check(ctx, a, r)
	return s.Get(ctx, agent, name)
}

func (s *Service) findNamed(ctx context.Context, agent, name string) (agent, record, error) {
	a, r, err := s.find(ctx, agent, name)
	if err == nil && r.Name == "" {
		err = agents.Problemf(agents.CodeInvalid,
			"The default account is %s's own, and cannot be changed or removed here.", a.info.Title).
			WithRemedy("Add a named account instead.")
	}
	return a, r, err
}

func (s *Service) apply(a agent, r *record, changes AccountChanges) error {
	if changes.Bin != nil {
		r.Bin = strings.TrimSpace(*changes.Bin)
		if strings.Contains(r.Bin, "/") && !filepath.IsAbs(r.Bin) && !strings.HasPrefix(r.Bin, "~/") {
			return agents.Problemf(agents.CodeInvalid, "The program %.200q is a relative path.", r.Bin).
				WithRemedy("Give a name on PATH, or a path that starts with / or ~/.")
		}
	}
	env := map[string]string{}
	maps.Copy(env, r.Env)
	for name, value := range changes.Env {
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); {
		case !variablePattern.MatchString(name):
			// The name is left out, in case it is a key in the wrong place.
			return agents.Problemf(agents.CodeInvalid, "A variable's name may have only letters, digits and _.").
				WithRemedy("Write each as NAME=VALUE.")
		case strings.ContainsRune(value, 0) || len(value) > 64<<10:
			return agents.Problemf(agents.CodeInvalid, "The value of %s is over 64 KiB, or holds a NUL.", name)
		case name == a.DirVar:
			return agents.Problemf(agents.CodeInvalid, "%s is set by the account itself.", name).
				WithRemedy("Give it as the account's folder instead.")
		case value == "":
			delete(env, name)
			r.EnvNames = slices.DeleteFunc(r.EnvNames, func(known string) bool { return known == name })
		default:
			env[name] = value
		}
	}
	r.Env = env
	r.EnvNames = r.envNames()
	return nil
}

// Remove forgets an account, and signs out and deletes a folder that perch made. Its sessions keep their conversations,
// and wait for someone to choose another account.
func (s *Service) Remove(ctx context.Context, agent, name string) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	a, r, err := s.findNamed(ctx, agent, name)
	if err != nil {
		return err
	}
	s.takeLogin(r.id).close()
	s.config.Sessions.Starter.DropSpares()
	if !r.Pending {
		if err := s.vacate(ctx, a, r); err != nil {
			return err
		}
		if r.Provider != nil {
			for _, tell := range s.removed {
				defer tell(ctx)
			}
		} else if r.OwnDir && len(a.Logout) > 0 {
			_, _ = s.runProgram(ctx, r.id, a.Logout) // It fails when there is no login.
		}
	}
	defer s.config.Changed()
	if err := s.forgetSecrets(r.id); err != nil {
		return err
	}
	if err := s.store.Exec(ctx, `DELETE FROM accounts WHERE agent = ? AND name = ?`, r.Agent, r.Name); err != nil ||
		!r.OwnDir {
		return err
	}
	return os.RemoveAll(r.Dir)
}

// vacate parks the sessions on an account, and copies to the default folder each conversation that it has the latest
// of.
func (s *Service) vacate(ctx context.Context, a agent, r record) error {
	list, err := s.sessionsOf(ctx, r.Agent)
	if err != nil {
		return err
	}
	for _, state := range list {
		if state.Spec.Account == r.Name &&
			(state.Process != agents.ProcessParked || state.Status == agents.StatusWorking) {
			if len(state.Tasks) > 0 || s.config.Sessions.Park(ctx, state.ID) != nil {
				return agents.Problemf(agents.CodeBusy, "The session %q is at work on this account.", state.Title).
					WithRemedy("Stop it, or move it to another account.")
			}
		}
	}
	for _, state := range list {
		if err := carry(a.Transcripts, state.Conversation, []string{r.Dir}, a.Dir); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) sessionsOf(ctx context.Context, agent string) (list []agents.Session, err error) {
	for _, archived := range []bool{false, true} {
		for after, more := "", true; more; more = after != "" {
			var page []json.RawMessage
			if page, after, err = s.config.Sessions.List(ctx, archived, after, 500); err != nil {
				return nil, err
			}
			for _, data := range page {
				var state agents.Session
				if err := json.Unmarshal(data, &state); err != nil {
					return nil, err
				}
				list = append(list, state)
			}
		}
	}
	return slices.DeleteFunc(list, func(state agents.Session) bool { return state.Spec.Agent != agent }), nil
}

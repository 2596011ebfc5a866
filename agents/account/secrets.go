package account

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"perch/agents"
	"perch/store"
)

func (i id) envSecret() string { return store.SecretAccount + i.Agent + "/" + i.Name }
func (i id) keySecret() string { return store.SecretProvider + i.Agent + "/" + i.Name }

// readSecrets gives a stored account its variables and its provider's key. The variables come as the set that was
// last given, whatever names a restored row lists, since a key belongs with the address beside it.
func (s *Service) readSecrets(r *record) {
	s.store.Secrets().Get(r.envSecret(), "", &r.Env)
	if r.Provider != nil {
		s.store.Secrets().Get(r.keySecret(), r.Provider.KeyFor, &r.Provider.Key)
	}
}

func (s *Service) saveEnv(r record) error {
	if len(r.Env) == 0 {
		return s.store.Secrets().Delete(r.envSecret())
	}
	return s.store.Secrets().Set(r.envSecret(), "", r.Env)
}

func (s *Service) saveKey(r record) error {
	switch {
	case r.Provider == nil:
		return s.store.Secrets().Delete(r.keySecret())
	case r.Provider.Key == nil:
		return nil // It is still missing.
	}
	return s.store.Secrets().Set(r.keySecret(), r.Provider.KeyFor, r.Provider.Key)
}

func (s *Service) forgetSecrets(account id) error {
	return errors.Join(s.store.Secrets().Delete(account.envSecret()), s.store.Secrets().Delete(account.keySecret()))
}

// missingEnv lists the variables that have a name and no value.
func (r record) missingEnv() []string {
	return slices.DeleteFunc(slices.Clone(r.EnvNames), func(name string) bool { return r.Env[name] != "" })
}

func (r record) envNames() []string {
	names := slices.AppendSeq(r.missingEnv(), maps.Keys(r.Env))
	slices.Sort(names)
	return names
}

// missingSecret keeps an account from running without what it was given, and so on some other login.
func (r record) missingSecret() *agents.Problem {
	if r.Provider != nil && r.Provider.Key == nil {
		return KeyMissing(r.Name)
	}
	names := r.missingEnv()
	if len(names) == 0 {
		return nil
	}
	command := "perch account set " + quote(r.Name) + " --agent " + r.Agent + " --env " + strings.Join(names, " --env ")
	return agents.Problemf(agents.CodeSecretMissing, "The account %q lacks the value of %s, which backups do not hold.",
		r.Name, strings.Join(names, " and ")).
		WithRemedy("Give each again with `" + command + "`, or remove it with `--env NAME=`.")
}

// KeyMissing is the problem of a provider that a restore has brought back without its key.
func KeyMissing(provider string) *agents.Problem {
	return agents.Problemf(agents.CodeSecretMissing, "The provider %q lacks its key, which backups do not hold.",
		provider).
		WithRemedy("Give it again in Settings, Providers, or with `perch provider set " + quote(provider) +
			" --key`. " +
			"Give an empty one if it needs none.")
}

// quote makes an account's name one word of a shell.
func quote(name string) string {
	if strings.Contains(name, " ") {
		return `"` + name + `"`
	}
	return name
}

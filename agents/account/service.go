// Package account keeps each agent's named accounts, signs them in, follows their quota, and takes a session past a
// spent one. An account is a config folder that only the vendor's own CLI looks into: perch reads no login.
package account

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"perch/agents"
	"perch/agents/session"
	"perch/store"
)

const settingsKey = "accounts"

// Config is what a Service works with.
type Config struct {
	Store    *store.Store
	Dir      string // where new config folders go
	Environ  []string
	Drivers  func() []agents.Driver
	Sessions *session.Manager
	// Changed is called when what List gives has changed.
	Changed func()
}

// Service is the way to every account.
type Service struct {
	config   Config
	store    *store.Store
	follower *store.Follower
	replan   chan struct{}
	removed  []func(context.Context)
	// abandoned are the accounts whose sign-in an earlier server left unfinished.
	abandoned []record

	editing    sync.Mutex // held while an account is added, changed or removed
	inheriting sync.Mutex
	mu         sync.Mutex
	logins     map[id]*login
}

// id names an account as a spec does.
type id struct{ Agent, Name string }

func (i id) shown() string { return cmp.Or(i.Name, Default) }

// record is a stored account.
type record struct {
	id       `json:"-"`
	Dir      string            `json:"dir,omitempty"`
	OwnDir   bool              `json:"own_dir,omitempty"`
	Bin      string            `json:"bin,omitempty"`
	Env      map[string]string `json:"-"` // among the secrets
	EnvNames []string          `json:"env_names,omitempty"`
	Key      string            `json:"key,omitempty"` // of the request that added it
	Pending  bool              `json:"pending,omitempty"`
	Provider *Backing          `json:"provider,omitempty"`

	SignedIn *bool         `json:"signed_in,omitempty"`
	Metered  bool          `json:"metered,omitempty"`
	Quota    *AccountQuota `json:"quota,omitempty"`
}

// New must be called before sessions start, so that it misses none of their events.
func New(ctx context.Context, config Config) (s *Service, err error) {
	s = &Service{config: config, store: config.Store, replan: make(chan struct{}, 1), logins: map[id]*login{}}
	if s.follower, err = s.store.Follower(ctx, "accounts",
		&agents.LimitsReported{}, &agents.TurnEnded{}, &agents.PausesChanged{}, &agents.SpecChanged{},
		&agents.SessionDeleted{}); err != nil {
		return nil, err
	}
	s.abandoned, err = s.pending(ctx)
	return s, err
}

// Run follows quotas and carries out plans until ctx ends, and then ends every sign-in.
func (s *Service) Run(ctx context.Context) {
	var workers sync.WaitGroup
	workers.Go(func() { s.dropAbandoned(ctx) })
	workers.Go(func() { s.runPlans(ctx) })
	s.follower.Run(ctx, func(events []store.Event) (func(*store.Tx) error, error) { return s.follow(ctx, events) })
	workers.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.logins {
		l.close()
	}
}

// Configure replaces the settings.
func (s *Service) Configure(ctx context.Context, settings AccountSettings) error {
	defer s.config.Changed()
	return s.store.SetSetting(ctx, "", settingsKey, settings)
}

func (s *Service) settings(ctx context.Context) (settings AccountSettings, err error) {
	_, err = s.store.Setting(ctx, "", settingsKey, &settings)
	return settings, err
}

// agent is an agent that can have accounts.
type agent struct {
	driver agents.Driver
	info   agents.Info
	agents.Home
}

func (s *Service) agents() (list []agent) {
	for _, driver := range s.config.Drivers() {
		if withAccounts, ok := driver.(agents.AccountDriver); ok {
			list = append(list, agent{driver, driver.Info(), withAccounts.Home(s.config.Environ)})
		}
	}
	return list
}

// agent finds an agent by its name or title. The empty name is the first.
func (s *Service) agent(typed string) (agent, error) {
	typed = strings.TrimSpace(typed)
	var names []string
	for _, a := range s.agents() {
		if typed == "" || strings.EqualFold(typed, a.info.Name) || strings.EqualFold(typed, a.info.Title) {
			return a, nil
		}
		names = append(names, a.info.Name)
	}
	return agent{}, agents.Problemf(agents.CodeInvalid, "The agent %.80q has no accounts.", typed).
		WithRemedy("These have: " + strings.Join(names, ", ") + ".")
}

// records lists an agent's accounts, its default first.
func (s *Service) records(ctx context.Context, a agent) ([]record, error) {
	list := []record{{id: id{Agent: a.info.Name}}}
	err := s.store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		r := record{id: id{Agent: a.info.Name}}
		var data []byte
		if err := rows.Scan(&r.Name, &data); err != nil {
			return false, err
		}
		err := json.Unmarshal(data, &r)
		s.readSecrets(&r)
		if r.Name == "" {
			list[0] = r
		} else {
			list = append(list, r)
		}
		return true, err
	}, `SELECT name, record FROM accounts WHERE agent = ? ORDER BY name COLLATE NOCASE`, a.info.Name)
	list[0].Dir = a.Dir
	return list, err
}

// find takes both names as a person types them.
func (s *Service) find(ctx context.Context, agentName, name string) (agent, record, error) {
	a, err := s.agent(agentName)
	if err != nil {
		return a, record{}, err
	}
	all, err := s.records(ctx, a)
	if err != nil {
		return a, record{}, err
	}
	if i := indexOf(all, name); i >= 0 {
		return a, all[i], nil
	}
	var names []string
	for _, r := range all {
		names = append(names, r.shown())
	}
	return a, record{}, agents.Problemf(agents.CodeNotFound, "%s has no account %.80q.", a.info.Title, name).
		WithRemedy("Choose one of: " + strings.Join(names, ", ") + ".")
}

func indexOf(all []record, typed string) int {
	name := cmp.Or(tidy(typed), Default)
	return slices.IndexFunc(all, func(r record) bool { return strings.EqualFold(r.shown(), name) })
}

func tidy(name string) string { return strings.Join(strings.Fields(name), " ") }

func put(tx *store.Tx, r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT OR REPLACE INTO accounts VALUES (?, ?, ?)`, r.Agent, r.Name, data)
}

// update changes a stored account, and does nothing if it has been removed.
func (s *Service) update(ctx context.Context, account id, change func(*record)) error {
	defer s.config.Changed()
	return s.store.Write(ctx, func(tx *store.Tx) error {
		r := record{id: account}
		var data []byte
		err := tx.QueryRow(`SELECT coalesce((SELECT record FROM accounts WHERE agent = ? AND name = ?), x'')`,
			r.Agent, r.Name).Scan(&data)
		if err != nil || len(data) == 0 && r.Name != "" {
			return err
		}
		if len(data) > 0 {
			if err := json.Unmarshal(data, &r); err != nil {
				return err
			}
		}
		change(&r)
		return put(tx, r)
	})
}

// FailsOver reports whether failover is on.
func (s *Service) FailsOver(ctx context.Context) bool {
	settings, err := s.settings(ctx)
	return err == nil && settings.Failover
}

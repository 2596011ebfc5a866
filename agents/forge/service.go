package forge

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/shell"
	"perch/store"
)

// The kinds of forge.
const (
	GitHub = "github"
	Gitea  = "gitea"
)

const gitHubHost = "github.com"

// Connection is a forge that perch may call.
type Connection struct {
	Host   string `json:"host" doc:"With its port, if it has one. It names the connection."`
	URL    string `json:"url"`
	Kind   string `json:"kind" enum:"github,gitea"`
	User   string `json:"user"`
	FromGH bool   `json:"from_gh,omitempty" doc:"The token is whatever gh auth token prints."`
}

// secret is a connection as it is stored. No backup holds one, so a restore changes none.
type secret struct {
	Connection
	Token string `json:"token,omitempty"`
}

// NewConnection asks for a connection.
type NewConnection struct {
	URL   string `json:"url,omitempty" maxLength:"500" doc:"The forge's front page. GitHub's by default."`
	Kind  string `json:"kind,omitempty" enum:"github,gitea" doc:"By default github for github.com, and otherwise gitea, which serves Forgejo too."`
	Token string `json:"token,omitempty" maxLength:"500" doc:"Without one, GitHub's is taken from gh."`
}

// Service is the forges of one machine.
type Service struct {
	secrets *store.Secrets
	login   *shell.Login
	changed func()

	mu   sync.Mutex
	apis map[secret]API
}

// New contacts nobody.
func New(secrets *store.Secrets, login *shell.Login, changed func()) *Service {
	return &Service{secrets: secrets, login: login, changed: changed, apis: map[secret]API{}}
}

func stored(secrets *store.Secrets) (all []secret) {
	for _, host := range secrets.Names(store.SecretForge) {
		var one secret
		if secrets.Get(store.SecretForge+host, host, &one) {
			all = append(all, one)
		}
	}
	return all
}

// List returns the connections, by host.
func (s *Service) List() []Connection {
	all := []Connection{}
	for _, one := range stored(s.secrets) {
		all = append(all, one.Connection)
	}
	return all
}

// Connect stores a connection once the forge has taken its token. It replaces any to the same host.
func (s *Service) Connect(ctx context.Context, request NewConnection) (Connection, error) {
	root, err := cleanRoot(request.URL)
	if err != nil {
		return Connection{}, err
	}
	c := secret{Connection{Host: root.Host, URL: root.String(), Kind: cmp.Or(request.Kind, Gitea)},
		strings.TrimSpace(request.Token)}
	if c.FromGH = c.Token == ""; root.Host == gitHubHost {
		c.Kind = GitHub
	}
	if c.FromGH && c.Kind != GitHub || strings.ContainsFunc(c.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Connection{}, agents.Problemf(agents.CodeInvalid, "%s needs a token, which is one word.", c.Host).
			WithRemedy("Make one in its settings, with access to your user, repositories and issues, and paste it.")
	}
	api, err := s.dial(c)
	if err == nil {
		c.User, err = api.User(ctx)
	}
	if _, worded := errors.AsType[*agents.Problem](err); !worded && c.User == "" {
		return Connection{}, agents.Problemf(agents.CodeInvalid, "%s does not answer as %s would.", c.URL, c.Kind).
			WithRemedy("Check the address and the kind of forge.")
	} else if err != nil {
		return Connection{}, err
	}
	defer s.changed()
	return c.Connection, s.secrets.Set(store.SecretForge+c.Host, c.Host, c)
}

// Disconnect forgets a connection and its token, if there is one.
func (s *Service) Disconnect(host string) error {
	s.mu.Lock()
	clear(s.apis)
	s.mu.Unlock()
	defer s.changed()
	return s.secrets.Delete(store.SecretForge + strings.ToLower(host))
}

// dial makes a client with a cache and a rate limit of its own.
func (s *Service) dial(c secret) (API, error) {
	address := c.URL + "/api/v3/"
	if c.Host == gitHubHost {
		address = "https://api.github.com/"
	}
	origin, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	web := &http.Client{Transport: &transport{origin: origin, token: s.tokenOf(c)}}
	if c.Kind == GitHub {
		return newGitHub(address, web)
	}
	return giteaAPI{c.URL, web}, nil
}

func (s *Service) api(c secret) (api API, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.apis[c] == nil {
		s.apis[c], err = s.dial(c)
	}
	return s.apis[c], err
}

// tokenOf asks gh once a minute at most.
func (s *Service) tokenOf(c secret) func(context.Context) (string, error) {
	var mu sync.Mutex
	var asked time.Time
	return func(ctx context.Context) (_ string, err error) {
		mu.Lock()
		defer mu.Unlock()
		if c.FromGH && (c.Token == "" || time.Since(asked) > time.Minute) {
			c.Token, err = askGH(ctx, s.login.Environ(ctx), c.Host)
			asked = time.Now()
		}
		return c.Token, err
	}
}

func askGH(ctx context.Context, environ []string, host string) (string, error) {
	script := shell.Line("gh", "auth", "token", "--hostname", host) + " 2>/dev/null"
	token, err := shell.Command{Script: script, Environ: environ, Tail: 1000}.Run(ctx)
	if err != nil || token == "" {
		return "", agents.Problemf(CodeTokenRefused, "gh is not installed, or not signed in to %s.", host).
			WithRemedy("Paste a token instead, or run `gh auth login` on the machine.")
	}
	return token, nil
}

// Repository is one on a connected forge.
type Repository struct {
	API
	Name
	// URL is its page.
	URL string
}

// Locate finds the repository behind the first of a remote's addresses that a connection knows, or returns nil.
func (s *Service) Locate(addresses ...string) *Repository {
	for _, address := range addresses {
		for _, c := range stored(s.secrets) {
			if name, on := nameOn(parseRemote(c.URL), address); on {
				if api, err := s.api(c); err == nil {
					return &Repository{api, name, c.URL + "/" + name.String()}
				}
			}
		}
	}
	return nil
}

// NotConnected refuses what needs a forge.
func NotConnected() *agents.Problem {
	return agents.Problemf(CodeNoForge, "This repository's remote is on no forge that is connected.").
		WithRemedy("Connect it in Settings, under Forges, or with `perch forge add`.")
}

// Repositories lists the person's on one forge.
func (s *Service) Repositories(ctx context.Context, host string) ([]ForgeRepository, error) {
	var c secret
	if host = strings.ToLower(host); !s.secrets.Get(store.SecretForge+host, host, &c) {
		return nil, agents.Problemf(agents.CodeNotFound, "%s is not connected.", host).WithRemedy("Connect it first.")
	}
	api, err := s.api(c)
	if err != nil {
		return nil, err
	}
	return api.Repositories(ctx)
}

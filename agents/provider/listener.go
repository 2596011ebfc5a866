package provider

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	random "math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"perch/agents/account"
	"perch/agents/claude"
	"perch/store"
)

// address is stored, so that an agent which is held through a restart finds the relay again.
type address struct {
	Port   int    `json:"port"`
	Secret string `json:"secret"`
}

func (a address) host() string { return fmt.Sprint("127.0.0.1:", a.Port) }

// Run keeps the relay open, while there is a provider, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.settle(ctx)
	<-ctx.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	s.close()
}

// settle opens or closes the relay, as the providers need.
func (s *Service) settle(ctx context.Context) {
	s.mu.Lock()
	all, err := s.endpoints(ctx)
	if err == nil && len(all) == 0 {
		s.close()
	}
	s.mu.Unlock()
	var moved bool
	if len(all) > 0 {
		_, moved, err = s.listen()
	}
	for _, e := range all {
		if moved {
			err = errors.Join(err, s.config.Accounts.ParkIdle(ctx, claude.Name, e.name))
		}
	}
	if err != nil && ctx.Err() == nil {
		slog.Warn("the relay for providers is not ready", "error", err)
	}
}

func (s *Service) close() {
	if s.server != nil {
		_ = s.server.Close()
		s.server = nil
	}
}

// listen opens the relay unless it is open. If its port is taken it moves, and takes a new secret, since held
// agents show theirs to whatever has the old port.
func (s *Service) listen() (at address, moved bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.finished {
		return at, false, errors.New("perch is stopping")
	} else if s.server != nil {
		return s.address, false, nil
	}
	s.config.Store.Secrets().Get(store.SecretRelay, "", &at)
	var listener net.Listener
	if at.Port != 0 {
		listener, err = net.Listen("tcp", at.host())
	}
	for try := 0; listener == nil; try++ {
		if try == 20 {
			return at, false, err
		}
		// Systems give outgoing connections higher ports than these.
		at, moved = address{20_000 + random.IntN(12_000), rand.Text()}, true
		listener, err = net.Listen("tcp", at.host())
	}
	if moved {
		if err := s.config.Store.Secrets().Set(store.SecretRelay, "", at); err != nil {
			return at, false, errors.Join(err, listener.Close())
		}
	}
	server := &http.Server{Handler: s.guard(at), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute}
	s.server, s.address = server, at
	go func() { _ = server.Serve(listener) }()
	return at, moved, nil
}

// token lets one session call one provider, until the database is restored.
func (s *Service) token(at address, session, provider string) string {
	claim := session + "." + hex.EncodeToString([]byte(provider))
	mac := hmac.New(sha256.New, []byte(at.Secret))
	mac.Write([]byte(s.config.Store.Epoch() + "." + claim))
	return claim + "." + hex.EncodeToString(mac.Sum(nil))
}

// guard reads nothing of a request but its token until that is found good.
func (s *Service) guard(at address) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.Header.Get("X-Api-Key"))
		id, rest, _ := strings.Cut(token, ".")
		coded, _, _ := strings.Cut(rest, ".")
		name, _ := hex.DecodeString(coded)
		if !hmac.Equal([]byte(token), []byte(s.token(at, id, string(name)))) {
			refused("This is not a token of perch's relay.").write(w)
			return
		}
		e, err := s.find(r.Context(), string(name))
		if err == nil {
			_, err = s.config.Sessions.Get(r.Context(), id)
		}
		switch {
		case err != nil:
			failureOf(err).write(w)
		case e.keyMissing:
			refused(account.KeyMissing(e.name).Detail).write(w)
		case e.API == Responses:
			s.translator.serve(w, r, e, &chat{s.config.Store, s.config.Sessions, id})
		case isMessagesCall(w, r):
			s.forwarder.serve(w, r, e, id)
		}
	})
}

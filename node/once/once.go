// Package once makes every command in the route table safe to repeat. It keeps a receipt for each command that carries
// an Idempotency-Key and succeeds, and answers a repeat from that.
//
// Backups copy the receipts, and requests and replies hold PINs, keys and links. So a receipt's name and its request's
// hash are keyed, and its reply is encrypted, all with a secret that is not in the database.
package once

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"perch/agents"
	"perch/agents/auth"
	"perch/node/access"
	"perch/store"
)

const (
	// CodeOutcomeUnknown refuses the repeat of a command during which the server died.
	CodeOutcomeUnknown = "outcome_unknown"

	keyHeader = "Idempotency-Key"
	maxKey    = 200
	// A route's own limit on its body is checked after these.
	maxBody       = 32 << 20
	maxSignInBody = 64 << 10
	// signInLife is how long a sign-in's receipt counts. It holds a credential, for a caller who has shown none.
	signInLife = 2 * time.Minute
)

// Commands is the middleware.
type Commands struct {
	store   *store.Store
	secret  []byte
	running sync.Map // a channel for each receipt's name, closed when its command ends
}

// New returns the middleware. With another secret, it knows none of the earlier receipts.
func New(db *store.Store, secret []byte) *Commands { return &Commands{store: db, secret: secret} }

type seedKey struct{}

// Seed returns a secret that is the same in each repeat of a request, and that the database cannot give away. For a
// request with no key it is random.
func Seed(ctx context.Context) []byte {
	if seed, ok := ctx.Value(seedKey{}).([]byte); ok {
		return seed
	}
	return []byte(rand.Text())
}

// Serve implements access.Commands.
func (c *Commands) Serve(w http.ResponseWriter, r *http.Request, route access.Route, next http.Handler) {
	if r.Header.Get(keyHeader) == "" || route.Repeat == access.RepeatHarmless {
		next.ServeHTTP(w, r)
		return
	}
	cmd, refusal := c.read(w, r, route)
	if refusal != nil {
		refusal.ServeHTTP(w, r)
		return
	}
	// The body is whole by now, so a copy on a dead connection cannot hold up its repeat.
	unlock, ok := c.lock(r.Context(), cmd.name)
	if !ok {
		errCutShort().ServeHTTP(w, r)
		return
	}
	answer := func() http.Handler {
		defer unlock()
		if earlier := c.recall(r.Context(), cmd); earlier != nil {
			return earlier
		}
		return c.run(r, cmd, next)
	}()
	answer.ServeHTTP(w, r)
}

func (c *Commands) read(w http.ResponseWriter, r *http.Request, route access.Route) (command, *access.Refusal) {
	key := r.Header.Get(keyHeader)
	if len(key) > maxKey {
		return command{}, &access.Refusal{Status: http.StatusUnprocessableEntity, Code: agents.CodeInvalid,
			Detail: "The Idempotency-Key is too long.", Remedy: "Use up to 200 characters."}
	}
	limit := int64(maxBody)
	if signsIn(route) {
		limit = maxSignInBody
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return command{}, &access.Refusal{Status: http.StatusRequestEntityTooLarge, Code: agents.CodeTooLarge,
			Detail: "The request is too large.", Remedy: "A prompt may be 1 MiB. Put longer text in a file."}
	}
	if err != nil {
		return command{}, errCutShort()
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return newCommand(c.secret, r, route, key, body), nil
}

func (c *Commands) lock(ctx context.Context, name string) (unlock func(), ok bool) {
	ended := make(chan struct{})
	for {
		other, taken := c.running.LoadOrStore(name, ended)
		if !taken {
			return func() {
				c.running.Delete(name)
				close(ended)
			}, true
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, false
		}
	}
}

// recall returns the answer to a repeat, or nil for a command that is to run.
func (c *Commands) recall(ctx context.Context, cmd command) http.Handler {
	receipt, err := c.store.Command(ctx, cmd.name)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return nil
	case err != nil && ctx.Err() != nil:
		return errCutShort()
	case err != nil:
		// Stopping the agents and restoring a backup must work on a damaged database.
		slog.Warn("a command's receipt could not be read", "err", err)
		return nil
	case signsIn(cmd.route) && time.Since(receipt.At) > signInLife:
		return nil
	case receipt.Request != cmd.request:
		return &access.Refusal{Status: http.StatusConflict, Code: agents.CodeKeyReused,
			Detail: "This idempotency key belongs to another command.", Remedy: "Use a new key for each new command."}
	case len(receipt.Reply) == 0:
		return &access.Refusal{Status: http.StatusConflict, Code: CodeOutcomeUnknown,
			Detail: "perch stopped in the middle of this command, which may have taken effect.",
			Remedy: "Look whether it did. If not, give the command anew."}
	}
	if reply, ok := cmd.open(receipt.Reply); ok {
		return reply
	}
	return &access.Refusal{Status: http.StatusNotFound, Code: agents.CodeNotFound,
		Detail: "This command was carried out, and its session has been deleted since."}
}

// run carries a command out, and returns its reply once the receipt is on disk. A refusal leaves no receipt.
func (c *Commands) run(r *http.Request, cmd command, next http.Handler) *reply {
	ctx := context.WithoutCancel(r.Context())
	// The other methods name a state, so running one again after a crash comes to the same.
	marked := r.Method == http.MethodPost && cmd.route.Repeat == access.RepeatUnknown && !signsIn(cmd.route)
	if marked {
		c.keep(ctx, cmd.name, &store.Command{Key: cmd.name, Request: cmd.request, Reply: []byte{}})
	}
	answer := &reply{Headers: http.Header{}}
	next.ServeHTTP(answer, r.WithContext(context.WithValue(r.Context(), seedKey{}, cmd.seed)))
	switch {
	case answer.succeeded() && !c.sessionKeeps(ctx, cmd):
		kept := answer.plain()
		c.keep(ctx, cmd.name, &store.Command{
			Key: cmd.name, Session: sessionOf(r, kept), Request: cmd.request, Reply: cmd.seal(kept),
		})
	case marked:
		c.keep(ctx, cmd.name, nil)
	}
	return answer
}

// sessionKeeps reports whether a session has stored the key with its event. It then answers a repeat itself, with its
// state as it is by then.
func (c *Commands) sessionKeeps(ctx context.Context, cmd command) bool {
	if cmd.route.Repeat != access.RepeatKeyed {
		return false
	}
	_, err := c.store.Command(ctx, cmd.key)
	return err == nil
}

// keep replaces a receipt, or with nil removes it. A full disk must not refuse the commands that make room.
func (c *Commands) keep(ctx context.Context, name string, receipt *store.Command) {
	err := c.store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.ForgetCommand(name); err != nil || receipt == nil {
			return err
		}
		return tx.PutCommand(*receipt)
	})
	if err != nil {
		slog.Warn("a command's receipt could not be stored", "err", err)
	}
}

// signsIn reports whether a route is open to callers who are not yet known as an owner.
func signsIn(route access.Route) bool {
	return route.Permission != auth.Owner && route.Permission != auth.Admin
}

func errCutShort() *access.Refusal {
	return &access.Refusal{Status: http.StatusServiceUnavailable, Code: agents.CodeUnavailable,
		Detail: "The request was cut short.", Remedy: "Send it again."}
}

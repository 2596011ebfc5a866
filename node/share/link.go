package share

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"perch/agents"
	"perch/store"
)

// settingKey keeps a record among its session's settings, so that it is deleted with the session.
const settingKey = "share"

// terms are the part of a link that never changes.
type terms struct {
	ID        string `json:"id"`
	Session   string `json:"session"`
	TokenHash string `json:"token_hash"`
	// signs the names of files that guests were shown; it opens nothing without the token
	Seal    string    `json:"seal"`
	Tier    Tier      `json:"tier"`
	Expires time.Time `json:"expires"`
	After   int64     `json:"after"`    // the last seq that is hidden
	MidTurn int64     `json:"mid_turn"` // the turn that was running then, if any
	Details bool      `json:"details"`
	Turns   int       `json:"turns"`
	Folders []string  `json:"folders,omitempty"` // those of its confinement

	// Since is when a link from now was made. The messages and calls that had begun by then stay hidden.
	Since         time.Time `json:"since,omitzero"`
	BegunMessages []string  `json:"begun_messages,omitempty"`
	BegunCalls    []string  `json:"begun_calls,omitempty"`
}

// usage is the part that does. A published one is never changed.
type usage struct {
	Guests   []guest  `json:"guests,omitempty"`
	Pairings int      `json:"pairings"`
	Uploads  int      `json:"uploads"`
	Prompts  []string `json:"prompts,omitempty"` // their keys
}

type guest struct {
	ShareGuest
	KeyHash string    `json:"key_hash"`
	Asked   time.Time `json:"asked"`
}

type record struct {
	terms
	usage
}

// link is a share while it lives.
type link struct {
	terms
	life context.Context // ends when it is revoked or expires
	end  context.CancelFunc

	changing sync.Mutex
	current  atomic.Pointer[published]
	watching atomic.Int32
	guarded  int64 // the last turn that guardEdits has stopped
}

type published struct {
	usage
	stale chan struct{}
}

func newLink(r record) *link {
	l := &link{terms: r.terms}
	l.life, l.end = context.WithDeadline(context.Background(), r.Expires)
	l.current.Store(&published{r.usage, make(chan struct{})})
	return l
}

// live also reads the clock, since timers stand still while the machine sleeps.
func (l *link) live() bool { return l.life.Err() == nil && time.Now().Before(l.Expires) }

// guests leaves out those whose request has lapsed.
func (u usage) guests() []guest {
	return slices.DeleteFunc(slices.Clone(u.Guests), func(g guest) bool {
		return !g.Approved && time.Since(g.Asked) > pairingLasts
	})
}

func (l *link) guest(key string) *ShareGuest {
	hash := store.Hash([]byte(key))
	for _, g := range l.current.Load().guests() {
		if g.KeyHash == hash {
			return &g.ShareGuest
		}
	}
	return nil
}

// change stores a link's new usage, and then shows it to both sides.
func (s *Service) change(ctx context.Context, l *link, edit func(*usage) error) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	old := l.current.Load()
	u := old.usage
	u.Guests, u.Prompts = u.guests(), slices.Clone(u.Prompts)
	if err := edit(&u); err != nil {
		return err
	}
	// The id keeps a late change from bringing back a revoked link.
	err := s.Store.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		var stored record
		if _, err := tx.Setting(l.Session, settingKey, &stored); err != nil || stored.ID != l.ID {
			return err
		}
		return tx.SetSetting(l.Session, settingKey, record{l.terms, u})
	})
	if err != nil {
		return err
	}
	l.current.Store(&published{u, make(chan struct{})})
	close(old.stale)
	s.Changed()
	return nil
}

func (l *link) describe() *Share {
	u := l.current.Load()
	share := &Share{ID: l.ID, Session: l.Session, Tier: l.Tier, Expires: l.Expires,
		FromNow: l.After > 0, Details: l.Details, Turns: l.Turns, TurnsUsed: len(u.Prompts),
		Watching: int(l.watching.Load()), Guests: []ShareGuest{}}
	for _, g := range u.guests() {
		share.Guests = append(share.Guests, g.ShareGuest)
	}
	return share
}

// describeWith is describe for the one who made the link.
func (l *link) describeWith(origin, token string) *Share {
	share := l.describe()
	share.URL = origin + "/#" + token
	return share
}

// tokenOf depends on the link's random id, so a seed that comes again never revives a token that was revoked.
func tokenOf(seed []byte, id string) string {
	mac := hmac.New(sha256.New, seed)
	mac.Write([]byte(id))
	return base32.StdEncoding.EncodeToString(mac.Sum(nil))[:26]
}

// The kinds of file that a guest may fetch.
const (
	sealedText    = "text"
	sealedPicture = "picture"
)

// seal names a blob for guests. They can fetch only what they were given a name for.
func (l *link) seal(kind, blob string) string {
	mac := hmac.New(sha256.New, []byte(l.Seal))
	mac.Write([]byte(kind + "." + blob))
	return kind + "." + blob + "." + hex.EncodeToString(mac.Sum(nil)[:16])
}

func (l *link) unseal(name string) (kind, blob string, err error) {
	kind, rest, _ := strings.Cut(name, ".")
	blob, _, _ = strings.Cut(rest, ".")
	if !hmac.Equal([]byte(name), []byte(l.seal(kind, blob))) {
		return "", "", errNoFile()
	}
	return kind, blob, nil
}

func errNoFile() error {
	return agents.Problemf(agents.CodeNotFound, "This link does not show that file.")
}

package share

import (
	"context"
	"crypto/rand"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"perch/agents"
	"perch/store"
)

const (
	pairingLasts = 15 * time.Minute
	maxGuests    = 10 // approved and waiting
	maxPairings  = 30 // in a link's life, since each one notifies the owner
	maxNameRunes = 40
	codeDigits   = 6
)

// pair takes a visitor's request to prompt. The key in its reply is worth nothing until the owner approves the code.
func (d *door) pair(w http.ResponseWriter, r *http.Request, v visitor) error {
	var request struct{ Name string }
	if err := readJSON(w, r, &request); err != nil {
		return err
	}
	if v.link.Tier == TierWatch {
		return agents.Problemf(agents.CodeUnsupported, "This link only watches.").
			WithRemedy("Ask its owner for one that can prompt.")
	}
	name := strings.Join(strings.FieldsFunc(request.Name, func(r rune) bool {
		return unicode.IsSpace(r) || !unicode.IsGraphic(r)
	}), " ")
	if name == "" || len([]rune(name)) > maxNameRunes {
		return agents.Problemf(agents.CodeInvalid, "The owner needs to know who is asking.").
			WithRemedy("Give a name of up to 40 characters.")
	}
	key := rand.Text()
	err := d.s.change(r.Context(), v.link, func(u *usage) error {
		if len(u.Guests) >= maxGuests || u.Pairings >= maxPairings {
			return agents.Problemf(codeTooMany, "This link takes no more requests to join.").
				WithRemedy("Ask its owner for a new one.")
		}
		u.Pairings++
		u.Guests = append(u.Guests,
			guest{ShareGuest{Code: newCode(u.Guests), Name: name}, store.Hash([]byte(key)), time.Now()})
		return nil
	})
	if err != nil {
		return err
	}
	notice := &agents.Notice{
		Level: agents.LevelInfo, Notify: "guest", Problem: *agents.Problemf("guest_waiting", "A guest asked to join."),
	}
	if _, err := d.s.Sessions.Record(r.Context(), agents.Caller{}, v.link.Session, notice, nil); err != nil {
		return err
	}
	return writeJSON(w, map[string]string{"key": key})
}

func newCode(taken []guest) string {
	for {
		n, _ := rand.Int(rand.Reader, big.NewInt(1_000_000)) // The system's generator never fails.
		if code := fmt.Sprintf("%0*d", codeDigits, n); !slices.ContainsFunc(taken, func(g guest) bool {
			return g.Code == code
		}) {
			return code
		}
	}
}

// Decide approves the guest who was shown a code, or turns them away with all that they have sent. Spaces and dashes in
// the code do not count.
func (s *Service) Decide(ctx context.Context, sessionID, code string, approve bool) error {
	unknown := agents.Problemf(agents.CodeNotFound, "No guest of this session has that code.").
		WithRemedy("A code lasts 15 minutes. The guest can ask again.")
	l := s.of(sessionID)
	if l == nil || !l.live() {
		return unknown
	}
	code = strings.Join(strings.FieldsFunc(code, func(r rune) bool { return unicode.IsSpace(r) || r == '-' }), "")
	err := s.change(ctx, l, func(u *usage) error {
		switch i := slices.IndexFunc(u.Guests, func(g guest) bool { return g.Code == code }); {
		case i >= 0 && approve:
			u.Guests[i].Approved = true
		case i >= 0:
			u.Guests = slices.Delete(u.Guests, i, i+1)
		case approve:
			return unknown
		}
		return nil
	})
	if err != nil || approve || len(code) != codeDigits {
		return err
	}
	return s.withdraw(context.WithoutCancel(ctx), l, code)
}

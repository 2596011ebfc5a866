// Package channel is what any chat service needs in order to drive sessions: who is paired, which session a chat is
// bound to, and what may leave the machine.
package channel

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"

	"perch/agents"
	"perch/store"
)

const (
	codeLife = time.Hour
	// codeLetters has no two that look alike, and a length that divides 256.
	codeLetters = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	maxWaiting  = 20
)

// Person is someone who is paired, or who waits with a code.
type Person struct {
	ID   string    `json:"id"`
	Name string    `json:"name" doc:"Chosen by the person, so it proves nothing."`
	Code string    `json:"code,omitempty" doc:"Set while they wait for approval."`
	At   time.Time `json:"at" doc:"When they asked, or were approved."`
}

// Roster is one channel's people and chats. It admits nobody until the owner approves them.
type Roster struct {
	store          *store.Store
	channel, scope string
}

// OpenRoster ends the pairings that were made through another bot.
func OpenRoster(ctx context.Context, db *store.Store, channel, bot string) (*Roster, error) {
	r := &Roster{db, channel, bot}
	return r, db.Exec(ctx, `DELETE FROM channel_people WHERE channel = ? AND scope != ?`, channel, r.scope)
}

func oldestCode() int64 { return time.Now().Add(-codeLife).UnixMilli() }

// Paired reports whether a person may drive sessions.
func (r *Roster) Paired(ctx context.Context, id string) (paired bool, err error) {
	err = r.store.QueryRow(ctx,
		`SELECT count(*) FROM channel_people WHERE channel = ? AND id = ? AND scope = ? AND code IS NULL`,
		r.channel, id, r.scope).Scan(&paired)
	return paired, err
}

// People lists who is paired and who waits, the latest first.
func (r *Roster) People(ctx context.Context) ([]Person, error) {
	people := []Person{}
	err := r.store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var p Person
		var at int64
		err := rows.Scan(&p.ID, &p.Name, &p.Code, &at)
		p.At = time.UnixMilli(at).UTC()
		people = append(people, p)
		return true, err
	},
		`SELECT id, name, coalesce(code, ''), at FROM channel_people WHERE channel = ? AND (code IS NULL OR at > ?)
		ORDER BY at DESC`,
		r.channel, oldestCode())
	return people, err
}

// Knock returns a stranger's code, which stays the same until it expires. It is empty for someone who is paired.
func (r *Roster) Knock(ctx context.Context, id, name string) (code string, err error) {
	fresh := make([]byte, 6)
	rand.Read(fresh)
	for i, b := range fresh {
		fresh[i] = codeLetters[int(b)%len(codeLetters)]
	}
	err = r.store.Write(ctx, func(tx *store.Tx) error {
		return errors.Join(
			tx.Exec(`DELETE FROM channel_people WHERE channel = ?1 AND code IS NOT NULL AND (at <= ?2 OR id IN (
				SELECT id FROM channel_people WHERE channel = ?1 AND code IS NOT NULL AND id != ?3
				ORDER BY at DESC LIMIT -1 OFFSET ?4))`,
				r.channel, oldestCode(), id, maxWaiting-1),
			tx.Exec(`INSERT OR IGNORE INTO channel_people VALUES (?, ?, ?, ?, ?, ?)`, r.channel, id, r.scope, name,
				string(fresh), time.Now().UnixMilli()),
			tx.QueryRow(`SELECT coalesce(code, '') FROM channel_people WHERE channel = ? AND id = ?`,
				r.channel, id).Scan(&code))
	})
	return code, err
}

// Approve pairs whoever was given the code, and returns their id.
func (r *Roster) Approve(ctx context.Context, typed string) (id string, err error) {
	code := strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(typed, "-", "")), ""))
	err = r.store.Write(ctx, func(tx *store.Tx) error {
		return tx.QueryRow(
			`UPDATE channel_people SET code = NULL, at = ? WHERE channel = ? AND code = ? AND at > ? RETURNING id`,
			time.Now().UnixMilli(), r.channel, code, oldestCode()).Scan(&id)
	})
	if errors.Is(err, store.ErrNotFound) {
		return "", &agents.Problem{Code: agents.CodeNotFound, Detail: "Nobody is waiting with that code.",
			Remedy: "A code lasts an hour. Write to the bot for a new one."}
	}
	return id, err
}

// Revoke forgets a person, with the chats that they opened and all that waits to be sent there.
func (r *Roster) Revoke(ctx context.Context, id string) error {
	return r.store.Exec(ctx, `DELETE FROM channel_people WHERE channel = ? AND id = ?`, r.channel, id)
}

package channel

import (
	"context"
	"database/sql"
	"errors"

	"perch/store"
)

// Chat is a place where a paired person writes. It shows one session at a time.
type Chat struct {
	ID      int64
	Address string
	Session string // empty for none
	Since   int64  // the session's events after this seq are news to the chat
	Ended   bool   // the chat has been told that the session ended
}

// Enter returns the chat at an address, and opens it in the name of a paired person if it is new.
func (r *Roster) Enter(ctx context.Context, address, person string) (Chat, error) {
	chat, err := r.one(ctx, `address = ?`, address)
	if !errors.Is(err, store.ErrNotFound) {
		return chat, err
	}
	if err := r.store.Exec(ctx, `INSERT OR IGNORE INTO channel_chats (channel, address, person)
		SELECT channel, ?, id FROM channel_people WHERE channel = ? AND id = ? AND code IS NULL`, address,
		r.channel, person); err != nil {
		return chat, err
	}
	return r.one(ctx, `address = ?`, address)
}

// Chat fails with store.ErrNotFound once the person who opened it is revoked.
func (r *Roster) Chat(ctx context.Context, id int64) (Chat, error) { return r.one(ctx, `id = ?`, id) }

// Chats lists them all.
func (r *Roster) Chats(ctx context.Context) ([]Chat, error) { return r.chats(ctx, `1 = ?`, 1) }

// Bind makes a chat show a session from its next event on.
func Bind(tx *store.Tx, chat int64, session string) error {
	seq, err := tx.SessionSeq(session)
	if err != nil {
		return err
	}
	return tx.Exec(`UPDATE channel_chats SET session = ?1, ended = 0, since = ?3 WHERE id = ?2 AND session != ?1`,
		session, chat, seq)
}

// Unbind leaves a chat with no session, if it still shows this one.
func Unbind(tx *store.Tx, chat int64, session string) error {
	return tx.Exec(`UPDATE channel_chats SET session = '' WHERE id = ? AND session = ?`, chat, session)
}

// MarkEnded records whether a chat has been told that a session ended, if it still shows that session.
func MarkEnded(tx *store.Tx, chat int64, session string, ended bool) error {
	return tx.Exec(`UPDATE channel_chats SET ended = ? WHERE id = ? AND session = ?`, ended, chat, session)
}

func (r *Roster) one(ctx context.Context, where string, arg any) (Chat, error) {
	chats, err := r.chats(ctx, where, arg)
	if err != nil {
		return Chat{}, err
	} else if len(chats) == 0 {
		return Chat{}, store.ErrNotFound
	}
	return chats[0], nil
}

func (r *Roster) chats(ctx context.Context, where string, arg any) (chats []Chat, err error) {
	err = r.store.Query(ctx, func(rows *sql.Rows) (bool, error) {
		var c Chat
		err := rows.Scan(&c.ID, &c.Address, &c.Session, &c.Since, &c.Ended)
		chats = append(chats, c)
		return true, err
	}, `SELECT id, address, session, since, ended FROM channel_chats WHERE channel = ? AND `+where, r.channel, arg)
	return chats, err
}

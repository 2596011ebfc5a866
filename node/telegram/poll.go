package telegram

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"perch/agents"
	"perch/node/telegram/botapi"
)

const (
	pollWait = 25 * time.Second
	// albumWait is how long the rest of an album may take to follow its first picture.
	albumWait = time.Second
	// rivalMemory is how long a second poller stays on show. Between two of its polls, ours may well succeed.
	rivalMemory = time.Minute
)

// poll takes updates in order, and confirms each only after it has been acted on.
func (r *relay) poll(ctx context.Context) {
	var offset int64
	var pause time.Duration
	var rivalSeen time.Time
	for ctx.Err() == nil {
		wait := pollWait
		if pause > 0 {
			wait = 0 // A quick answer shows at once that the trouble is over.
		}
		updates, err := r.receive(ctx, offset, wait)
		if errors.Is(err, bot.ErrorConflict) {
			rivalSeen = time.Now()
		}
		if err == nil {
			// All before the offset are confirmed now. It is not kept, since ids start anywhere after a quiet week.
			offset, pause = 0, 0
			if time.Since(rivalSeen) > rivalMemory {
				r.report(nil)
			}
		} else if ctx.Err() == nil {
			r.report(botapi.Explain(err))
		}
		for err == nil && len(updates) > 0 {
			n := albumLength(updates)
			if err = r.take(ctx, updates[:n]); err == nil {
				offset, updates = updates[n-1].ID+1, updates[n:]
			} else {
				botapi.Warn(ctx, "an update failed, and will be tried again", err)
				pause = 2 * time.Second
			}
		}
		if err != nil {
			pause = backoff(pause)
			sleep(ctx, max(pause, botapi.RetryAfter(err)))
		}
	}
}

func (r *relay) receive(ctx context.Context, offset int64, wait time.Duration) ([]models.Update, error) {
	if r.username() == "" {
		name, err := r.api.Username(ctx)
		if err != nil {
			return nil, err
		}
		r.name.Store(&name)
		r.Changed()
		_, err = botapi.Call(ctx, r.api.SetMyCommands, &bot.SetMyCommandsParams{Commands: menu()})
		botapi.Warn(ctx, "the menu of commands was not set", err)
	}
	updates, err := r.api.Updates(ctx, offset, wait)
	for had := 0; err == nil && len(updates) > had && album(updates[len(updates)-1]) != ""; {
		sleep(ctx, albumWait)
		had = len(updates)
		updates, err = r.api.Updates(ctx, offset, 0)
	}
	return updates, err
}

func (r *relay) report(p *agents.Problem) {
	if old := r.trouble.Swap(p); old == p || old != nil && p != nil && old.Code == p.Code {
		return
	}
	if p != nil {
		slog.Warn("telegram: "+p.Detail, "remedy", p.Remedy)
	}
	r.Changed()
}

// album is the same for the messages that one person sent together, and empty for any other update.
func album(u models.Update) string {
	if m := u.Message; m != nil && m.From != nil && m.MediaGroupID != "" {
		return fmt.Sprint(m.Chat.ID, " ", m.From.ID, " ", m.MediaGroupID)
	}
	return ""
}

func albumLength(updates []models.Update) int {
	n := 1
	for first := album(updates[0]); first != "" && n < len(updates) && album(updates[n]) == first; {
		n++
	}
	return n
}

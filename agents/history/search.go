package history

import (
	"context"
	"database/sql"
	"strconv"
	"strings"
	"time"

	"perch/agents"
	"perch/agents/history/fulltext"
)

const (
	maxQueryWords = 64
	minPrefix     = 3
)

// Search finds the prompts and replies that have every word of a query. If none has, the last word may be a beginning.
func (s *Service) Search(ctx context.Context, query, after string, limit int) (_ Hits, err error) {
	defer func() { err = s.explain(err) }()
	page := Hits{Hits: []Hit{}, Indexing: s.worded.Load() < s.asked.Load()}
	below, err := strconv.ParseInt(after, 10, 64)
	if after == "" {
		below = 1 << 62
	} else if err != nil {
		return page, agents.Problemf(agents.CodeInvalid, "%.80q is not a place in the results.", after).
			WithRemedy("Pass the next of an earlier page.")
	}
	terms := fulltext.Phrases(query)
	db, err := s.index(ctx)
	if err != nil || len(terms) == 0 {
		return page, err
	}
	terms = terms[:min(len(terms), maxQueryWords)]
	match, exact := `"`+strings.Join(terms, `" "`), true
	if last := terms[len(terms)-1]; len(last)-strings.LastIndexByte(last, ' ') > minPrefix {
		if err := db.QueryRow(`SELECT EXISTS (SELECT 1 FROM words WHERE words MATCH ?)`,
			match+`"`).Scan(&exact); err != nil {
			return page, err
		}
	}
	if !exact {
		match += "*"
	}
	var hits []Hit
	err = rows(db, func(r *sql.Rows) error {
		var h Hit
		var id int64
		var inSession bool
		var text string
		err := r.Scan(&id, &h.Conversation, &inSession, &h.Seq, &h.Role, &text, &h.Agent, &h.Title, &h.Dir)
		h.At = time.Unix(id>>timeShift, 0).UTC()
		if inSession {
			h.Session, h.Conversation = h.Conversation, ""
		}
		h.Before, h.Match, h.After = fulltext.Excerpt(text, terms[0])
		hits = append(hits, h)
		if len(hits) == limit {
			page.Next = strconv.FormatInt(id, 10)
		}
		return err
	}, `SELECT m.id, source, in_session, seq, role, m.text, coalesce(agent, ''), coalesce(title, ''), coalesce(dir, '')
FROM (SELECT docid FROM words WHERE words MATCH ? AND docid < ? ORDER BY docid DESC LIMIT ?) w
JOIN messages m ON m.id = w.docid LEFT JOIN transcripts t ON t.id = m.source ORDER BY m.id DESC`,
		match+`"`, below, limit)
	if err != nil {
		return page, err
	}
	for _, h := range hits {
		if h.Session != "" {
			state, err := s.Sessions.Get(ctx, h.Session)
			if agents.HasCode(err, agents.CodeNotFound) {
				continue
			} else if err != nil {
				return page, err
			}
			h.Agent, h.Title, h.Dir = state.Spec.Agent, state.Title, state.Spec.Dir
		}
		page.Hits = append(page.Hits, h)
	}
	return page, nil
}

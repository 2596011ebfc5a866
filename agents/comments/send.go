package comments

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/google/uuid"

	"perch/agents"
)

// Send queues drafts as one prompt. The prompt's key is stored with them first, so that whenever the server dies, they
// are either sent once or still drafts.
func (s *Service) Send(ctx context.Context, caller agents.Caller, id string, batch CommentBatch) (CommentList, error) {
	return s.with(ctx, id, func(r *review) error {
		ctx := context.WithoutCancel(ctx)
		caller.Key = "comments:" + uuid.NewString()
		var chosen []LineComment
		for i := range r.records {
			c := &r.records[i]
			if c.Prompt == "" && (len(batch.IDs) == 0 || slices.Contains(batch.IDs, c.ID)) {
				chosen, c.Sending = append(chosen, r.describe(ctx, *c)), caller.Key
				r.reanchor(ctx, c)
			}
		}
		if len(chosen) == 0 {
			return invalid("There are no unsent comments.", "They may have been sent already; look in the chat.")
		}
		slices.SortStableFunc(chosen, byPlace)
		text := promptOf(chosen, batch.Note)
		if len(text) > agents.MaxPromptBytes {
			return agents.Problemf(agents.CodeTooLarge, "The comments and their quotes come to over 1 MiB.").
				WithRemedy("Shorten or delete some.")
		}
		if err := r.save(ctx); err != nil {
			return err
		}
		reply, err := s.Sessions.Send(ctx, caller, id, agents.NewPrompt{Text: text, Quotes: true})
		if err != nil {
			return err
		}
		r.session = reply.Session
		return r.settle(ctx)
	})
}

func promptOf(comments []LineComment, note string) string {
	parts := []string{"I have a comment on the code. Please address it."}
	if len(comments) > 1 {
		parts[0] = fmt.Sprintf("I have %d comments on the code. Please address each one.", len(comments))
	}
	for i, c := range comments {
		quote := agents.Fenced("", strings.Join(c.Quote, "\n"))
		parts = append(parts, fmt.Sprintf("%d. %s\n%s\n%s", i+1, headingOf(c), quote, c.Text))
	}
	if note = strings.TrimSpace(note); note != "" {
		parts = append(parts, note)
	}
	return strings.Join(parts, "\n\n")
}

// Place is a comment's path and lines, as a compiler would cite them.
func (c LineComment) Place() string {
	path := c.Path
	if strings.ContainsFunc(path, unicode.IsControl) {
		path = strconv.Quote(path)
	}
	if c.EndLine > c.Line {
		return fmt.Sprintf("%s:%d-%d", path, c.Line, c.EndLine)
	}
	return fmt.Sprintf("%s:%d", path, c.Line)
}

func headingOf(c LineComment) string {
	switch {
	case c.Lines == Gone:
		return c.Place() + " (the file is no longer there)"
	case c.OldLine > 0:
		return c.Place() + " (these lines were removed here)"
	case c.Lines == Changed:
		return c.Place() + " (these lines have changed since I read them)"
	}
	return c.Place()
}

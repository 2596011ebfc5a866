package comments

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"perch/agents"
	"perch/agents/folder"
	"perch/agents/session"
	"perch/store"
)

// Config is what a Service needs.
type Config struct {
	Store    *store.Store
	Sessions *session.Manager
	Dir      string // perch's data folder
	Changed  func()
}

// Service is the comments of all sessions. Each method returns the session's comments as they then are.
type Service struct {
	Config
	locks folder.Locks
}

// New touches nothing.
func New(config Config) *Service { return &Service{Config: config} }

// List reads the files, to say where each comment's lines are.
func (s *Service) List(ctx context.Context, id string) (CommentList, error) {
	return s.with(ctx, id, nil)
}

// Add keeps a draft. With no room, the oldest comment that has been sent gives way.
func (s *Service) Add(ctx context.Context, id string, n NewComment) (CommentList, error) {
	return s.with(ctx, id, func(r *review) error {
		c, err := r.newRecord(n)
		if err != nil {
			return err
		}
		if len(r.records) >= maxComments {
			list, err := r.list(ctx)
			if err != nil {
				return err
			}
			i := slices.IndexFunc(r.records, func(c record) bool { return list.isSent(c.ID) })
			if i < 0 {
				return agents.Problemf(agents.CodeTooLarge, "This session has %d unsent comments.", maxComments).
					WithRemedy("Send or delete some first.")
			}
			r.records = slices.Delete(r.records, i, i+1)
		}
		r.records = append(r.records, c)
		return nil
	})
}

func invalid(cause, remedy string) error {
	return agents.Problemf(agents.CodeInvalid, "%s", cause).WithRemedy(remedy)
}

func cleanText(text string) (string, error) {
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); text == "" {
		return "", invalid("The comment is empty.", "Write something.")
	}
	return text, nil
}

func (r *review) newRecord(n NewComment) (c record, err error) {
	c = record{ID: uuid.NewString(), Path: nameOf(r.session.Spec, n.Path), Created: time.Now().UTC()}
	if c.Text, err = cleanText(n.Text); err != nil {
		return c, err
	}
	f, last, quote := r.file(c.Path), cmp.Or(n.EndLine, n.Line), slices.Clone(n.Quote)
	for i, line := range quote {
		quote[i] = plain(line)
	}
	switch {
	case f.err != nil:
		return c, f.err
	case last < n.Line:
		return c, invalid("The last line comes before the first.", "Give them in order.")
	case n.Removed && len(quote) == 0:
		return c, invalid("A comment on removed lines needs their text.", "Give it as quote.")
	case n.Removed:
		at := min(cmp.Or(n.At, n.Line)-1, len(f.lines))
		c.span, c.OldLine = span{at, at}, n.Line+len(quote)-1
	case len(quote) > 0:
		var found bool
		c.span, found = nearest(f.lines, quote, n.Line-1)
		c.Outdated = !found
	case f.version == "":
		return c, agents.Problemf(agents.CodeNotFound, "There is no file %s.", c.Path).
			WithRemedy("Give its path from the session's folder.")
	case last > len(f.lines):
		return c, agents.Problemf(agents.CodeInvalid, "%s has no line %d.", c.Path, last).
			WithRemedy("Read the file again: it may have changed.")
	default:
		c.span, quote = span{n.Line - 1, last}, f.lines[n.Line-1:last]
	}
	c.Version, c.Quote = f.version, shortened(quote)
	return c, nil
}

func (r *review) index(comment string) (int, error) {
	i := slices.IndexFunc(r.records, func(c record) bool { return c.ID == comment })
	if i < 0 {
		return 0, agents.Problemf(agents.CodeNotFound, "There is no such comment.").
			WithRemedy("It may have been deleted on another device.")
	}
	return i, nil
}

// Edit replaces a comment's text. One that has been sent becomes a draft again, about its lines as they are now.
func (s *Service) Edit(ctx context.Context, id, comment, text string) (CommentList, error) {
	return s.with(ctx, id, func(r *review) error {
		i, err := r.index(comment)
		if err != nil {
			return err
		}
		c := &r.records[i]
		if c.Text, err = cleanText(text); err != nil || c.Prompt == "" {
			return err
		}
		r.reanchor(ctx, c)
		if f := r.file(c.Path); c.Outdated && f.version == c.Version && c.From < c.To {
			c.Quote, c.OldLine, c.Outdated = shortened(f.lines[c.From:c.To]), 0, false
		}
		c.Prompt = ""
		return nil
	})
}

// reanchor moves an anchor to the file as it is now, from which later changes are then told.
func (r *review) reanchor(ctx context.Context, c *record) {
	if now, fate := r.locate(ctx, *c); fate != Unknown {
		c.anchor, c.Outdated = anchor{r.file(c.Path).version, now}, c.Outdated || fate != Same
	}
}

// Delete removes one comment.
func (s *Service) Delete(ctx context.Context, id, comment string) (CommentList, error) {
	return s.with(ctx, id, func(r *review) error {
		i, err := r.index(comment)
		if err == nil {
			r.records = slices.Delete(r.records, i, i+1)
		}
		return err
	})
}

// ClearSent removes the comments that have been sent, but not those whose prompt waits or was withdrawn.
func (s *Service) ClearSent(ctx context.Context, id string) (CommentList, error) {
	return s.with(ctx, id, func(r *review) error {
		list, err := r.list(ctx)
		if err == nil {
			r.records = slices.DeleteFunc(r.records, func(c record) bool { return list.isSent(c.ID) })
		}
		return err
	})
}

func (l CommentList) isSent(id string) bool {
	return slices.ContainsFunc(l.Comments, func(c LineComment) bool { return c.ID == id && c.State == Sent })
}

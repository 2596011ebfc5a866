package ship

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"perch/agents"
	"perch/agents/evidence"
	"perch/store"
)

// Draft proposes the words for the next commit and for a pull request.
func (s *Service) Draft(ctx context.Context, id string) (ShipDraft, error) {
	c, err := s.current(ctx, id)
	if c == nil {
		return ShipDraft{}, err
	}
	draft := ShipDraft{Message: s.draftMessage(ctx, c)}
	if c.forge != nil && c.record.openPull() && c.FileCount == 0 {
		ctx, cancel := context.WithTimeout(ctx, refreshTime)
		defer cancel()
		draft.Methods, _ = c.forge.MergeMethods(ctx, c.forge.Name) // The merge asks again.
	} else if c.FileCount == 0 || c.Ahead > 0 {
		draft.Title, draft.Body = s.draftPull(ctx, c)
	}
	return draft, nil
}

// draftMessage is the session's title for its first commit, and what was last asked for after that.
func (s *Service) draftMessage(ctx context.Context, c *checkout) string {
	if c.UnderWay != "" {
		prepared, _ := os.ReadFile(c.git.Run("rev-parse", "--path-format=absolute", "--git-path", "MERGE_MSG"))
		subject, _, _ := strings.Cut(string(prepared), "\n")
		return cmp.Or(subject, "Finish the "+c.UnderWay)
	}
	title := asSubject(c.state.Title)
	if slices.Contains(c.git.Subjects(50, c.Head), title) || c.Ahead > 0 {
		e, _ := s.Store.FirstEvent(ctx, store.EventQuery{ // With none, the title will do.
			Session: c.state.ID, Kinds: store.Kinds(&agents.TurnStarted{}), Backwards: true,
		})
		var started agents.TurnStarted
		if json.Unmarshal(e.Data, &started) == nil && started.Prompt != nil {
			title = asSubject(started.Prompt.Title())
		}
	}
	return cmp.Or(c.record.Message, title, "Change "+agents.Some(c.Files))
}

// asSubject makes a title stand by itself.
func asSubject(title string) string {
	title = strings.TrimRight(title, "….,;: ")
	first, size := utf8.DecodeRuneInString(title)
	if title == "" {
		return ""
	}
	return string(unicode.ToUpper(first)) + title[size:]
}

// draftPull names the project's check only if it has passed on the files that the last commit holds.
func (s *Service) draftPull(ctx context.Context, c *checkout) (title, body string) {
	subjects := c.git.Subjects(50, c.Head, c.remoteBase, c.localBase)
	var parts []string
	if title = asSubject(c.state.Title); len(subjects) == 1 {
		title = subjects[0]
		parts = append(parts, c.git.Run("log", "-1", "--format=%b", c.Head))
	} else if len(subjects) > 1 {
		slices.Reverse(subjects)
		parts = append(parts, "- "+strings.Join(subjects, "\n- "))
	}
	if check, err := s.Checks.Check(ctx, c.state.ID); err == nil && check.State == evidence.Passed &&
		c.FileCount == 0 && c.whole && !slices.ContainsFunc(c.git.List("ls-files", "-v", "-z"), isUnwatched) {
		parts = append(parts, "This passed on the files of "+c.Head[:10]+":\n\n"+agents.Fenced("sh", check.Command))
	}
	return agents.Shorten(cmp.Or(title, c.Branch), 200), strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// isUnwatched reports whether `git ls-files -v` has a file as assume-unchanged or skip-worktree, so that it may differ
// from the commit although git says that nothing does.
func isUnwatched(entry string) bool { return !strings.HasPrefix(entry, "H ") }

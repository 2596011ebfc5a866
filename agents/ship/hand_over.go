package ship

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"perch/agents"
	"perch/agents/forge"
	"perch/agents/worktree"
)

const (
	logLines   = 120
	maxLogs    = 5
	leaveToMe  = "Leave committing and pushing to me."
	maxSentIDs = 5000
)

// handOver sends the agent what stands in the way, as the person's own prompt.
func (s *Service) handOver(ctx context.Context, caller agents.Caller, c *checkout, request StepRequest) error {
	var prompt, message string
	var err error
	switch request.Step {
	case Resolve:
		prompt = c.conflictsPrompt()
	case FixHook:
		prompt, err = s.hookPrompt(ctx, c)
	case FixChecks:
		prompt, message = c.checksPrompt(ctx), "Fix the failing checks"
	case FixComments:
		prompt, err = c.commentsPrompt(request.Comments)
		message = "Address the review's comments"
	}
	if err == nil {
		_, err = s.Sessions.Send(ctx, caller, c.state.ID, agents.NewPrompt{Text: prompt, Quotes: true})
	}
	if err != nil {
		return err
	}
	_, err = s.update(ctx, c.state.ID, func(r *Record) {
		r.onBranch(c.Branch)
		if r.Run = nil; message != "" && r.Message != "" && r.Message != message {
			message = "Fix the checks, and address the review's comments"
		}
		r.Message = cmp.Or(message, r.Message)
		if request.Step == FixComments && r.Pull != nil {
			r.Sent = append(r.Sent[max(0, len(r.Sent)-maxSentIDs):], request.Comments...)
			r.take(*r.Pull)
		}
	})
	return err
}

func (c *checkout) conflictsPrompt() string {
	if c.UnderWay == "rebase" {
		return "A rebase has stopped here. Resolve its conflicts, keeping the intent of both sides, and finish it. " +
			"Do not push."
	}
	return "Resolve the conflicts in these files, keeping the intent of both sides, and `git add` each one. " +
		leaveToMe + "\n\n" + forge.Quoted(strings.Join(c.Conflicts[:min(len(c.Conflicts), 200)], "\n"))
}

func (s *Service) hookPrompt(ctx context.Context, c *checkout) (string, error) {
	output, err := s.Commands.Tail(ctx, c.state.ID, c.Run.Command, outputTail)
	return "One of my git hooks failed. Fix what it reports. Do not change or bypass the hook. " + leaveToMe +
		" The end of its output:\n\n" + forge.Quoted(lastLines(output)), err
}

func (c *checkout) checksPrompt(ctx context.Context) string {
	parts := []string{
		fmt.Sprintf("Checks have failed on pull request #%d. Find the cause and fix it. %s", c.Pull.Number, leaveToMe),
		forge.Caution,
	}
	for i, check := range c.failedChecks()[:min(len(c.failedChecks()), 20)] {
		text := strings.TrimSpace(check.Name + "\n" + check.Detail + "\n" + check.URL)
		if c.forge != nil && i < maxLogs {
			log, err := c.forge.Log(ctx, c.forge.Name, c.Pull.Commit, check)
			if log != "" {
				text += "\n\nThe end of its log:\n" + lastLines(agents.PlainOutput(log))
			} else if err != nil && !agents.HasCode(err, agents.CodeNotFound) {
				text += "\n\nIts log could not be fetched: " + forge.ProblemOf(err).Detail
			}
		}
		parts = append(parts, forge.Quoted(text))
	}
	return strings.Join(parts, "\n\n")
}

// commentsPrompt quotes only comments that are as they were read.
func (c *checkout) commentsPrompt(ids []string) (string, error) {
	parts := []string{
		fmt.Sprintf("Pull request #%d has review comments. Address each one, or say why not. %s", c.Pull.Number,
			leaveToMe),
		forge.Caution,
	}
	for _, comment := range c.Pull.Comments {
		if slices.Contains(ids, comment.ID) {
			parts = append(parts, forge.Quoted(comment.Heading()+":\n"+comment.Text))
		}
	}
	if len(ids) == 0 || len(parts)-2 != len(ids) {
		return "", agents.Problemf(worktree.CodeStale, "These are not the pull request's new comments.").
			WithRemedy("Read them again.")
	}
	return strings.Join(parts, "\n\n"), nil
}

// lastLines ends with the last error of a GitHub Actions log, since what follows that is only tidying up.
func lastLines(log string) string {
	lines := strings.Split(log, "\n")
	for i, line := range slices.Backward(lines) {
		if strings.Contains(line, "##[error]") {
			lines = lines[:i+1]
			break
		}
	}
	lines = lines[max(0, len(lines)-logLines):]
	for i, line := range lines {
		lines[i] = agents.Head(line, 500)
	}
	return strings.Join(lines, "\n")
}

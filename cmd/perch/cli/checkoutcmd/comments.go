package checkoutcmd

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents/comments"
	"perch/cmd/perch/cli"
)

// shortID is how much of a comment's id is shown.
const shortID = 8

// commentAction acts on a session with the arguments after its id, and reads the comments that result.
type commentAction func(cmd *cobra.Command, s cli.Session, args []string, list *comments.CommentList) error

func (g Commands) Comments() *cobra.Command {
	root := g.commentCommand("comments ID", "List a session's comments on lines, and whether those lines changed", 1, 1,
		func(cmd *cobra.Command, s cli.Session, _ []string, list *comments.CommentList) error {
			return comments.List.Call(cmd.Context(), s.Patient(), s.In(), list)
		})
	root.AddCommand(
		g.commentCommand("add ID PATH:LINE[-LINE] TEXT...", "Comment on lines of a file", 3, math.MaxInt, addComment),
		g.commentCommand("send ID [NOTE...]", "Send the drafts to the agent as one prompt", 1,
			math.MaxInt, sendComments),
		g.commentCommand("rm ID COMMENT", "Delete a comment", 2, 2, deleteComment),
		g.commentCommand("clear ID", "Delete the comments that have been sent", 1, 1,
			func(cmd *cobra.Command, s cli.Session, _ []string, list *comments.CommentList) error {
				return comments.ClearSent.Call(cmd.Context(), s.Patient(), s.In(), list)
			}))
	return root
}

func (g Commands) commentCommand(use, short string, least, most int, act commentAction) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cli.Takes(least, most),
		ValidArgsFunction: g.CompleteSessions(false)}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := g.Session(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var list comments.CommentList
		if err := act(cmd, s, args[1:], &list); err != nil {
			return err
		}
		if *asJSON {
			return cli.PrintJSON(cmd, list)
		}
		if len(list.Comments) == 0 {
			cli.Say(cmd.ErrOrStderr(), "There are no comments.")
		}
		fates := map[string]string{
			comments.Same: "lines unchanged", comments.Changed: "lines changed", comments.Gone: "file removed",
			comments.Unknown: "file not readable",
		}
		for _, c := range list.Comments {
			cli.Say(cmd.OutOrStdout(), "%s  %s  %s, %s\n    %s", c.ID[:shortID], c.Place(), c.State, fates[c.Lines],
				strings.ReplaceAll(c.Text, "\n", "\n    "))
		}
		return nil
	}
	return cmd
}

var citedLines = regexp.MustCompile(`^(.+):([1-9]\d{0,7})(?:-([1-9]\d{0,7}))?$`)

func addComment(cmd *cobra.Command, s cli.Session, args []string, list *comments.CommentList) (err error) {
	parts := citedLines.FindStringSubmatch(args[0])
	if parts == nil {
		return fmt.Errorf("%q names no line; write it as cart.go:12 or cart.go:12-15", args[0])
	}
	request := comments.AddRequest{InSession: s.In(), Body: comments.NewComment{Path: parts[1]}}
	request.Body.Line, _ = strconv.Atoi(parts[2])
	request.Body.EndLine, _ = strconv.Atoi(parts[3])
	if request.Body.Text, err = cli.PromptText(cmd, args[1:]); err != nil {
		return err
	}
	return comments.Add.Call(cmd.Context(), s.Patient(), request, list)
}

func sendComments(cmd *cobra.Command, s cli.Session, args []string, list *comments.CommentList) (err error) {
	request := comments.SendRequest{InSession: s.In()}
	if len(args) > 0 {
		if request.Body.Note, err = cli.PromptText(cmd, args); err != nil {
			return err
		}
	}
	return comments.Send.Call(cmd.Context(), s.Patient(), request, list)
}

func deleteComment(cmd *cobra.Command, s cli.Session, args []string, list *comments.CommentList) error {
	var before comments.CommentList
	if err := comments.List.Call(cmd.Context(), s.Patient(), s.In(), &before); err != nil {
		return err
	}
	var ids []string
	for _, c := range before.Comments {
		if args[0] != "" && strings.HasPrefix(c.ID, args[0]) {
			ids = append(ids, c.ID)
		}
	}
	if len(ids) != 1 {
		return fmt.Errorf("%d comments have an id that begins with %q; `perch comments ID` lists them", len(ids),
			args[0])
	}
	return comments.Delete.Call(cmd.Context(), s.Patient(), comments.InComment{InSession: s.In(), Comment: ids[0]},
		list)
}

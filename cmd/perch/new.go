package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/session"
)

func newNewCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{Use: "new DIR", Short: "Create a session in a folder, and print its id", Args: takes(1, 1),
		Example:           "  id=$(perch new .)\n  perch send $id 'Run the tests' --wait",
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)}
	var request session.NewSession
	modes := []string{
		string(agents.ModeAsk), string(agents.ModeAcceptEdits), string(agents.ModePlan), string(agents.ModeAuto),
		string(agents.ModeYolo),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Agent, "agent", "",
		"the agent's `name`, such as claude-code (the default), opencode or codex")
	flags.StringVar(&request.Account, "account", "",
		"the `name` of one of the agent's accounts; its default if left out")
	flags.StringVar(&request.Model, "model", "", "the `model`; the agent's own default if left out")
	flags.StringVar(&request.Effort, "effort", "", "how hard the model thinks, as a `level` that the agent offers")
	flags.StringVar(&request.Title, "title", "", "the session's `name`; taken from its first prompt if left out")
	mode := flags.String("mode", "", "the `mode`: "+strings.Join(modes, ", ")+"; the machine's default if left out")
	var worktree session.NewWorktree
	apart := flags.Bool("worktree", false, "work in a new git worktree, which the next three flags also ask for")
	flags.StringVar(&worktree.Branch, "branch", "", "the `name` of the worktree's new branch")
	flags.StringVar(&worktree.Base, "base", "", "the `branch` that the worktree starts from; the folder's if left out")
	flags.StringVar(&worktree.Setup, "setup", "", "a shell `command` to run in the worktree before the agent starts")
	asJSON := jsonFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("agent", g.completeAgents)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var dir pathFlag
		if err := dir.Set(args[0]); err != nil {
			return err
		}
		request.Dir, request.Mode = string(dir), typedMode(*mode)
		if request.Mode != "" && !slices.Contains(modes, string(request.Mode)) {
			return fmt.Errorf("there is no mode %q; use one of %s", *mode, strings.Join(modes, ", "))
		}
		if *apart || worktree != (session.NewWorktree{}) {
			request.Worktree = &worktree
		}
		server, err := g.client()
		if err != nil {
			return err
		}
		var reply session.Reply
		if err := server.command(cmd.Context(), sessionsPath, request, &reply); err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd, reply.Session)
		}
		say(cmd.OutOrStdout(), "%s", reply.Session.ID)
		return nil
	}
	return cmd
}

// typedMode also takes a mode as the app writes it, such as "Accept edits".
func typedMode(typed string) agents.Mode {
	return agents.Mode(strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(typed), "-", " ")), "_"))
}

func (g *globals) completeAgents(
	cmd *cobra.Command, _ []string, _ string,
) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	var list struct{ Agents []session.Agent }
	if server, err := g.client(); err == nil && server.call(cmd.Context(), "GET", "/api/v1/agents", nil, &list) == nil {
		for _, agent := range list.Agents {
			names = append(names, agent.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

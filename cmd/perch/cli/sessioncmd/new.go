package sessioncmd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/project"
	"perch/cmd/perch/cli"
	"perch/node/api"
)

func (g Commands) New() *cobra.Command {
	cmd := &cobra.Command{Use: "new DIR", Short: "Create a session in a folder, and print its id",
		Args:              cli.Takes(1, 1),
		Example:           "  id=$(perch new .)\n  perch send $id 'Run the tests' --wait",
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)}
	var request agents.NewSession
	modes := []string{
		string(agents.ModeAsk), string(agents.ModeAcceptEdits), string(agents.ModePlan), string(agents.ModeAuto),
		string(agents.ModeContained), string(agents.ModeYolo),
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
	var worktree agents.NewWorktree
	apart := flags.Bool("worktree", false,
		"work in a new git worktree, which --branch, --base, --setup, --from and --pull also ask for; "+
			"the default in Contained mode, unless this is false")
	flags.StringVar(&worktree.Branch, "branch", "", "the `name` of the worktree's new branch")
	flags.StringVar(&worktree.Base, "base", "",
		"the `branch` that the worktree starts from; the project's or the folder's if left out")
	flags.StringVar(&worktree.Setup, "setup", "", "a shell `command` to run in the worktree before the agent starts")
	flags.StringVar(&worktree.From, "from", "", "an existing `branch` for the worktree to go on with")
	flags.IntVar(&worktree.Pull, "pull", 0, "the `number` of a pull request for the worktree to go on with")
	issue := flags.Int("issue", 0, "the `number` of an issue, which is quoted in a first prompt")
	usual := flags.Bool("as-project", false, "take the agent, model, mode and worktree from the project's settings")
	asJSON := cli.JSONFlag(cmd)
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("agent", g.CompleteAgents)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var dir cli.Path
		if err := dir.Set(args[0]); err != nil {
			return err
		}
		request.Dir, request.Mode = g.Folder(dir), cli.TypedMode(*mode)
		if request.Mode != "" && !slices.Contains(modes, string(request.Mode)) {
			return fmt.Errorf("there is no mode %q; use one of %s", *mode, strings.Join(modes, ", "))
		}
		if *apart || worktree != (agents.NewWorktree{}) {
			request.Worktree = &worktree
		}
		request.InPlace = cmd.Flags().Changed("worktree") && request.Worktree == nil
		server, err := g.Client()
		if err == nil && *usual {
			err = asProject(cmd, server, &request)
		}
		if err == nil && *issue != 0 {
			var quoted project.IssuePrompt
			asked := project.IssueRequest{InProject: project.InProject{Dir: request.Dir}, Number: *issue}
			err = project.QuoteIssue.Call(cmd.Context(), server, asked, &quoted)
			request.Title, request.Prompt = cmp.Or(request.Title, quoted.Title), quoted.Prompt
		}
		if err != nil {
			return err
		}
		var reply agents.Reply
		if err := api.CreateSession.Call(cmd.Context(), cli.Patient{Server: server},
			api.CreateSessionRequest{Body: request}, &reply); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, reply.Session)
		}
		cli.Say(cmd.OutOrStdout(), "%s", reply.Session.ID)
		return nil
	}
	return cmd
}

// asProject fills in what the flags have left open.
func asProject(cmd *cobra.Command, server cli.Client, request *agents.NewSession) error {
	var p project.ProjectDetails
	err := project.GetProject.Call(cmd.Context(), server, project.InProject{Dir: request.Dir}, &p)
	if request.Agent == "" || request.Agent == p.Agent {
		request.Agent, request.Model, request.Effort = p.Agent, cmp.Or(request.Model, p.Model),
			cmp.Or(request.Effort, p.Effort)
	}
	request.Mode = cmp.Or(request.Mode, p.Mode)
	if p.Worktree && request.Worktree == nil && !cmd.Flags().Changed("worktree") {
		request.Worktree = &agents.NewWorktree{}
	}
	return err
}

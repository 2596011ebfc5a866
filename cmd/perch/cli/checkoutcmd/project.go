package checkoutcmd

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/project"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Project() *cobra.Command {
	cmd := &cobra.Command{Use: "project [DIR]", Short: "List the projects, or show or change one's settings",
		Long:    "List the projects, or show or change one's settings. An empty value clears a setting.",
		Example: "  perch project . --worktree --copy .env --setup 'npm ci' --command 'Dev=npm run dev'",
		Args:    cli.Takes(0, 1), ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)}
	flags := cmd.Flags()
	flags.String("agent", "", "the agent's `name`")
	flags.String("model", "", "the `model`")
	flags.String("effort", "", "the effort, as a `level`")
	flags.String("mode", "", "the `mode`")
	flags.Bool("worktree", false, "give each new task a worktree; --worktree=false does not")
	flags.String("base", "", "the `branch` that worktrees start from")
	flags.StringArray("copy", nil, "an ignored `path` or pattern that a new worktree gets; may be repeated")
	flags.String("setup", "", "a `command` to run in a new worktree")
	flags.String("check", "", "the check's `command`")
	flags.StringArray("command", nil, "a button, as `NAME=COMMAND`; may be repeated")
	flags.StringArray("allow", nil, "a command `prefix` for the allowlist, which these replace; may be repeated")
	flags.StringArray("host", nil,
		"a `host` that contained sessions may reach, in place of those so far; may be repeated")
	flags.StringArray("folder", nil, "a `folder` that contained sessions may read; may be repeated")
	accept := flags.Bool("accept", false, "take perch's suggestions for what is not set")
	forget := flags.Bool("forget", false, "drop all of its settings")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, changes := cmd.Context(), projectChanges(cmd)
		if len(args) == 0 && (changes != project.ProjectChanges{} || *accept || *forget) {
			return errors.New("name the project's folder, as in `perch project .`")
		} else if len(args) == 0 {
			return listProjects(cmd, g, *asJSON)
		}
		var dir cli.Path
		if err := dir.Set(args[0]); err != nil {
			return err
		}
		in, details := project.InProject{Dir: g.Folder(dir)}, project.ProjectDetails{}
		if *forget {
			return project.ForgetProject.Call(ctx, g, in, nil)
		} else if err := project.GetProject.Call(ctx, g, in, &details); err != nil {
			return err
		}
		for _, a := range details.Allowlist {
			// Hosts and the other entries are each replaced by their own flag.
			replaced := flags.Changed("host") && a.Host != "" || flags.Changed("allow") && a.Host == ""
			if changes.Allowlist != nil && !replaced {
				*changes.Allowlist = append(*changes.Allowlist, a)
			}
		}
		if *accept {
			acceptSuggestions(&changes, details)
		}
		if changes != (project.ProjectChanges{}) {
			details.Project = project.Project{}
			request := project.ChangeRequest{InProject: in, Body: changes}
			if err := project.ChangeProject.Call(ctx, g, request, &details.Project); err != nil {
				return err
			}
		}
		if *asJSON {
			return cli.PrintJSON(cmd, details)
		}
		return sayProject(cmd, details)
	}
	return cmd
}

// projectChanges has the flags that were given.
func projectChanges(cmd *cobra.Command) (c project.ProjectChanges) {
	flags := cmd.Flags()
	text := func(name string) *string {
		if !flags.Changed(name) {
			return nil
		}
		return new(flags.Lookup(name).Value.String())
	}
	list := func(name string) []string {
		values, _ := flags.GetStringArray(name) // It is of that type.
		return slices.DeleteFunc(append([]string{}, values...),
			func(v string) bool { return strings.TrimSpace(v) == "" })
	}
	c.Agent, c.Model, c.Effort, c.Base = text("agent"), text("model"), text("effort"), text("base")
	c.Setup, c.Check = text("setup"), text("check")
	if mode := text("mode"); mode != nil {
		c.Mode = new(cli.TypedMode(*mode))
	}
	if wanted := text("worktree"); wanted != nil {
		c.Worktree = new(*wanted == "true")
	}
	if flags.Changed("copy") {
		c.Copy = new(list("copy"))
	}
	if flags.Changed("folder") {
		c.Folders = &[]string{}
		for _, typed := range list("folder") {
			var dir cli.Path
			_ = dir.Set(typed) // The server names what is wrong with it.
			*c.Folders = append(*c.Folders, cmp.Or(string(dir), typed))
		}
	}
	if flags.Changed("command") {
		c.Commands = &[]project.NamedCommand{}
		for _, typed := range list("command") {
			name, command, _ := strings.Cut(typed, "=")
			*c.Commands = append(*c.Commands, project.NamedCommand{Name: name, Command: command})
		}
	}
	if flags.Changed("allow") || flags.Changed("host") {
		c.Allowlist = &[]agents.Allowance{}
		for _, prefix := range list("allow") {
			*c.Allowlist = append(*c.Allowlist, agents.Allowance{Prefix: prefix})
		}
		for _, host := range list("host") {
			*c.Allowlist = append(*c.Allowlist, agents.Allowance{Host: host})
		}
	}
	return c
}

func acceptSuggestions(c *project.ProjectChanges, p project.ProjectDetails) {
	if p.Setup == "" {
		c.Setup = cmp.Or(c.Setup, &p.Suggested.Setup)
	}
	if p.Check == "" {
		c.Check = cmp.Or(c.Check, &p.Suggested.Check)
	}
	if len(p.Copy) == 0 && len(p.Suggested.Copy) > 0 {
		c.Copy = cmp.Or(c.Copy, &p.Suggested.Copy)
	}
	if len(p.Commands) == 0 && len(p.Suggested.Commands) > 0 {
		c.Commands = cmp.Or(c.Commands, &p.Suggested.Commands)
	}
}

func listProjects(cmd *cobra.Command, g Commands, asJSON bool) error {
	var list project.ProjectList
	if err := project.ListProjects.Call(cmd.Context(), g, struct{}{}, &list); err != nil {
		return err
	} else if asJSON {
		return cli.PrintJSON(cmd, list.Projects)
	} else if len(list.Projects) == 0 {
		cli.Say(cmd.ErrOrStderr(), "No projects. `perch clone URL` or `perch new DIR` makes one.")
	}
	for _, p := range list.Projects {
		cli.Say(cmd.OutOrStdout(), "%s", terminal.Cell(cli.FromHome(p.Dir), 400))
	}
	return nil
}

func sayProject(cmd *cobra.Command, p project.ProjectDetails) error {
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	row := func(name, value, suggested string) {
		if value == "" && suggested != "" {
			value = "(not set; --accept takes: " + suggested + ")"
		}
		if value != "" {
			cli.Say(table, "%s\t%s", name, terminal.Cell(value, 400))
		}
	}
	buttons := func(commands []project.NamedCommand) (words []string) {
		for _, c := range commands {
			words = append(words, c.Name+"="+c.Command)
		}
		return words
	}
	row("folder", cli.FromHome(p.Dir), "")
	row("agent", agents.OneLine(p.Agent+" "+p.Model+" "+p.Effort), "")
	row("mode", string(p.Mode), "")
	row("worktree", map[bool]string{true: "for each task"}[p.Worktree], "")
	row("base", p.Base, "")
	row("copy", strings.Join(p.Copy, ", "), strings.Join(p.Suggested.Copy, ", "))
	row("setup", p.Setup, p.Suggested.Setup)
	row("contained reads", strings.Join(p.Folders, ", "), "")
	row("check", p.Check, p.Suggested.Check)
	row("commands", strings.Join(buttons(p.Commands), ", "), strings.Join(buttons(p.Suggested.Commands), ", "))
	for _, allowance := range p.Allowlist {
		row("allows", allowance.Covers(""), "")
	}
	return table.Flush()
}

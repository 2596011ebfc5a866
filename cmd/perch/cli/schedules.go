package cli

import (
	"github.com/spf13/cobra"

	"perch/agents/schedule"
	"perch/node/terminal"
)

// WarnOfSchedules follows a removal, and names the schedules that cannot run any more.
func (g *Env) WarnOfSchedules(cmd *cobra.Command, _ []string) {
	var list schedule.ScheduleList
	if server, err := g.Client(); err == nil {
		_ = schedule.ListSchedules.Call(cmd.Context(), server, struct{}{}, &list) // The removal has succeeded.
	}
	for _, s := range list.Schedules {
		if s.Lacks != "" {
			Say(cmd.ErrOrStderr(), "The schedule %q has lost its %s. Repair it with `perch schedule edit %s`.",
				terminal.Cell(s.Prompt, 40), s.Lacks, terminal.ShortID(s.ID))
		}
	}
}

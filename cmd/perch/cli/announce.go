package cli

import (
	"io"
	"slices"

	"perch/node/status"
)

const JoinHint = "run `perch login`, or start perch with an auth key in TS_AUTHKEY"

// Announcer tells a person what is new in each status.
type Announcer struct {
	Out  io.Writer
	Last status.Tailnet
}

func (a *Announcer) Tell(now status.Tailnet) {
	switch {
	case now.State == status.Off && a.Last.State != status.Off:
		Say(a.Out, "Tailnet: not joined; %s", JoinHint)
	case now.URL != "" && now.URL != a.Last.URL:
		Say(a.Out, "Tailnet: %s", now.URL)
		PrintQR(a.Out, now.URL)
	case now.URL == "" && now.State == status.Running && a.Last.State != status.Running:
		Say(a.Out, "Joined the tailnet. Fetching the certificate, which can take a minute the first time.")
	}
	for _, problem := range ProblemsOnlyIn(now, a.Last) {
		SayProblem(a.Out, problem)
	}
	if len(now.Problems) == 0 && len(a.Last.Problems) > 0 && now.State == status.Running {
		Say(a.Out, "No problems remain.")
	}
	a.Last = now
}

func ProblemsOnlyIn(s, other status.Tailnet) []status.TailnetProblem {
	return slices.DeleteFunc(slices.Clone(s.Problems), func(p status.TailnetProblem) bool {
		return slices.ContainsFunc(other.Problems, func(q status.TailnetProblem) bool { return p.Code == q.Code })
	})
}

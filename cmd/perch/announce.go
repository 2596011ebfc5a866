package main

import (
	"io"

	"perch/node/status"
)

// announcer tells a person what is new in each status.
type announcer struct {
	out  io.Writer
	last status.Tailnet
}

func (a *announcer) tell(now status.Tailnet) {
	switch {
	case now.State == status.Off && a.last.State != status.Off:
		say(a.out, "Tailnet: not joined; %s", joinHint)
	case now.URL != "" && now.URL != a.last.URL:
		say(a.out, "Tailnet: %s", now.URL)
		printQR(a.out, now.URL)
	case now.URL == "" && now.State == status.Running && a.last.State != status.Running:
		say(a.out, "Joined the tailnet. Fetching the certificate, which can take a minute the first time.")
	}
	for _, problem := range problemsOnlyIn(now, a.last) {
		sayProblem(a.out, problem)
	}
	if len(now.Problems) == 0 && len(a.last.Problems) > 0 && now.State == status.Running {
		say(a.out, "No problems remain.")
	}
	a.last = now
}

package api

import (
	"slices"
	"sync"
	"time"
)

// presenceLife is how long a report holds. A page repeats it while it is on a screen, so that a phone that froze or
// lost its link stops counting although its socket looks open.
const presenceLife = 25 * time.Second

// Presence knows which sessions are on a screen. The zero value is ready.
type Presence struct {
	mu      sync.Mutex
	reports map[*socket]sighting
}

type sighting struct {
	sessions []string
	at       time.Time
}

// Visible reports whether some device shows the session now.
func (p *Presence) Visible(session string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, report := range p.reports {
		if time.Since(report.at) < presenceLife && slices.Contains(report.sessions, session) {
			return true
		}
	}
	return false
}

func (p *Presence) report(s *socket, sessions []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(sessions) == 0 {
		delete(p.reports, s)
		return
	}
	if p.reports == nil {
		p.reports = map[*socket]sighting{}
	}
	p.reports[s] = sighting{sessions, time.Now()}
}

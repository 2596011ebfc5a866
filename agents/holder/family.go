package holder

import (
	"slices"
	"strings"
)

// maxLineage ends a walk up a process table whose parent links form a cycle.
const maxLineage = 64

// Family tells which processes a run has started.
type Family struct{ run run }

// FamilyOf reads the family of the run in dir.
func FamilyOf(dir string) (Family, error) {
	r, err := loadRun(dir)
	return Family{r}, err
}

// Agent is the pid of the run's agent, and so the id of its process group.
func (f Family) Agent() int { return f.run.Agent.PID }

// Includes reports whether a process descends from the run's holder or carries its marker.
func (f Family) Includes(l Lineage) bool {
	return f.run.Marker != "" && (l.marker == f.run.Marker || slices.Contains(l.chain, f.run.Holder))
}

// Lineage is a process and its ancestors at one moment.
type Lineage struct {
	chain  []process
	marker string
}

// LineageOf reads a process's lineage from the process table.
func LineageOf(pid int) (Lineage, error) {
	info, err := inspect(pid)
	if err != nil {
		return Lineage{}, err
	}
	var l Lineage
	for ; err == nil && info.PID > 0 && len(l.chain) < maxLineage; info, err = inspect(info.parent) {
		l.chain = append(l.chain, info.process)
	}
	for _, entry := range environment(pid) {
		if marker, ok := strings.CutPrefix(entry, markerName+"="); ok {
			l.marker = marker
		}
	}
	return l, nil
}

// Alive reports whether the process still runs. A later owner of its pid does not count.
func (l Lineage) Alive() bool { return len(l.chain) > 0 && l.chain[0].alive() }

// PIDs lists the process, its parent, and so on.
func (l Lineage) PIDs() (pids []int) {
	for _, p := range l.chain {
		pids = append(pids, p.PID)
	}
	return pids
}

package holder

import (
	"context"
	"errors"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	// markerName is the variable that carries a run's random marker to everything that its agent starts.
	markerName = "PERCH_RUN"
	// holderMark is in the environment of every holder, and of nothing else.
	holderMark = "PERCH_HOLDER=1"

	// killPatience bounds the wait for a process that SIGKILL does not end, such as one stuck on a dead mount.
	killPatience = 3 * time.Second
)

// process names one process within a boot. The zero value names none.
type process struct {
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
}

// processInfo is a row of the system's process table.
type processInfo struct {
	process
	parent int
	zombie bool
}

func (p process) alive() bool {
	if p.PID <= 0 {
		return false
	}
	info, err := inspect(p.PID)
	return err == nil && info.process == p && !info.zombie
}

func (p process) gone() bool { return !p.alive() }

// signal reaches p and no later owner of its pid. On Linux, FindProcess pins the process with a pidfd, and the start
// time is checked after that.
func (p process) signal(sig syscall.Signal) error {
	if p.PID <= 0 {
		return os.ErrProcessDone
	}
	handle, err := os.FindProcess(p.PID)
	if err != nil {
		return err
	}
	defer func() { _ = handle.Release() }()
	if p.gone() {
		return os.ErrProcessDone
	}
	return handle.Signal(sig)
}

// ask sends a signal that p has to be running to handle, and reports whether it was sent.
func (p process) ask(sig syscall.Signal) bool {
	err := p.signal(sig)
	_ = p.signal(syscall.SIGCONT)
	return err == nil
}

// tree finds and ends the processes of a run: those that descend from its holder or agent or carry its marker. It
// spares the holder, the caller, the run's server and other runs' holders, the last three with their descendants.
type tree struct {
	run    run
	server process
	// known keeps members in sight after the death of the parent that proved their membership.
	known map[process]bool
}

func newTree(r run) *tree { return &tree{run: r, known: map[process]bool{r.Agent: true}} }

// scan returns the living members.
func (t *tree) scan() []process {
	if t.run.Marker == "" {
		return nil
	}
	self, marker := os.Getpid(), markerName+"="+t.run.Marker
	table := map[int]processInfo{}
	for _, info := range processes() {
		if info.Start >= t.run.Holder.Start {
			table[info.PID] = info
		}
	}
	type verdict struct{ member, spared bool }
	verdicts := map[int]verdict{}
	var judge func(pid int) verdict
	judge = func(pid int) verdict {
		info, listed := table[pid]
		v, judged := verdicts[pid]
		if judged || !listed {
			return v
		}
		verdicts[pid] = v // The table is no atomic snapshot, so its parent links may form a cycle.
		env := environment(pid)
		switch {
		case info.process == t.run.Holder:
			v.member = true
		case pid == self || info.process == t.server || slices.Contains(env, holderMark):
			v.spared = true
		case t.known[info.process]:
			v.member = true
		default:
			v = judge(info.parent)
			v.member = v.member || !v.spared && slices.Contains(env, marker)
		}
		verdicts[pid] = v
		return v
	}
	var members []process
	for pid, info := range table {
		if judge(pid).member && !info.zombie && info.process != t.run.Holder {
			t.known[info.process] = true
			members = append(members, info.process)
		}
	}
	return members
}

// terminate sends the agent SIGTERM and waits until it is gone, its grace is over or ctx ends.
func (t *tree) terminate(ctx context.Context) {
	if t.run.Agent.gone() {
		return
	}
	t.scan()
	t.run.Agent.ask(syscall.SIGTERM)
	awaitFor(ctx, stopGrace, t.run.Agent.gone)
}

// kill ends every member that the caller may signal, and waits for that.
func (t *tree) kill() {
	// A process in the middle of exec shows no environment, so one empty scan is not proof.
	emptyScans := 0
	awaitFor(context.Background(), killPatience, func() bool {
		emptyScans++
		for _, p := range t.freeze() {
			if !errors.Is(p.signal(syscall.SIGKILL), syscall.EPERM) {
				emptyScans = 0
			}
		}
		return emptyScans == 2
	})
}

// freeze stops the members and returns them. A stopped process cannot leave behind a child that no scan has seen.
func (t *tree) freeze() []process {
	frozen := map[process]bool{}
	for {
		members, before := t.scan(), len(frozen)
		for _, p := range members {
			if !frozen[p] && p.signal(syscall.SIGSTOP) == nil {
				frozen[p] = true
			}
		}
		if len(frozen) == before {
			return members
		}
	}
}

// endOrphans ends what a dead holder has left. The end of ctx cuts the agent's grace short.
func (r run) endOrphans(ctx context.Context) {
	t := newTree(r)
	t.terminate(ctx)
	t.kill()
}

// enforceStop waits for a holder that has been asked to stop, and does the work for one that does not. The tree goes
// first, since the holder's children are known only while it lives.
func (r run) enforceStop(ctx context.Context) {
	if awaitFor(ctx, stopPatience, r.Holder.gone) || ctx.Err() != nil {
		return
	}
	newTree(r).kill()
	_ = r.Holder.signal(syscall.SIGKILL)
	awaitFor(ctx, killPatience, r.Holder.gone)
}

package holder

import (
	"context"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

const (
	// firstAttachWait is the least time that a server has between Start and Attach.
	firstAttachWait = 5 * time.Second
	// reserveSize is disk space set aside for the output that is still in the pipe when a run ends on a full disk.
	reserveSize = 3 * pipeChunk
)

// keeper is the state of a holder process. Its working folder is the run's, and the process's exit closes its files.
type keeper struct {
	run       run
	holdFor   time.Duration
	agent     *agent
	spool     *spool
	listener  net.Listener
	stateFile *os.File
	input     *queue
	// changed rings when the attached server's status is out of date.
	changed bell
	// unattended fires when no server has been attached for holdFor.
	unattended *time.Timer

	mu      sync.Mutex
	state   state
	spooled int64
	server  process
}

func newKeeper(dir string, r run, cfg Config) (k *keeper, err error) {
	k = &keeper{run: r, holdFor: cfg.HoldFor, input: newQueue(), changed: newBell()}
	k.spool = &spool{dir: ".", grown: k.noteSpooled, freed: newBell()}
	if err := os.Chdir(dir); err != nil {
		return nil, err
	}
	if k.stateFile, err = os.OpenFile(stateFile, os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
		return nil, err
	}
	if err := k.state.save(k.stateFile); err != nil {
		return nil, err
	}
	if err := os.WriteFile(reserveFile, make([]byte, reserveSize), 0o600); err != nil {
		return nil, err
	}
	if k.listener, err = net.Listen("unix", socketFile); err != nil {
		return nil, err
	}
	if k.agent, err = startAgent(cfg, r.Marker); err != nil {
		return nil, err
	}
	k.run.Agent = k.agent.process
	if err := k.run.save("."); err != nil {
		newTree(k.run).kill()
		return nil, err
	}
	k.unattended = time.NewTimer(max(k.holdFor, firstAttachWait))
	return k, nil
}

// keep returns when the run's processes are gone and their output is in the spool.
func (k *keeper) keep(signals <-chan os.Signal) {
	var reason Cause
	asked, ask := context.WithCancel(context.Background())
	go func() {
		reason = k.awaitStop(signals)
		ask()
	}()
	running, ended := context.WithCancel(context.Background())
	var output sync.WaitGroup
	output.Go(func() { k.spoolStdout(running, asked) })
	output.Go(func() { drain(k.agent.stderr, k.noteStderr) })
	go k.feedStdin()
	go k.accept()

	members := newTree(k.run)
	select {
	case status := <-k.agent.exited:
		k.update(func(s *state) { s.cause = Exited })
		k.noteExit(status)
		k.spareServer(members).kill()
	case <-asked.Done():
		k.update(func(s *state) { s.cause = reason })
		k.spareServer(members).terminate(context.Background())
		k.spareServer(members).kill()
		select {
		case status := <-k.agent.exited:
			k.noteExit(status)
		case <-time.After(killPatience):
		}
	}
	ended()
	k.agent.cutOutput()
	output.Wait()
	os.Remove(reserveFile)
}

// awaitStop returns when the holder has to end its agent, and says why.
func (k *keeper) awaitStop(signals <-chan os.Signal) Cause {
	select {
	case <-k.unattended.C:
		return Abandoned
	case sig := <-signals:
		if sig == stopSignal {
			return Stopped
		}
		return Lost
	}
}

// spareServer keeps a server that was started from the agent's shell out of the tree.
func (k *keeper) spareServer(t *tree) *tree {
	k.mu.Lock()
	defer k.mu.Unlock()
	t.server = k.server
	return t
}

// spoolStdout waits for room in the spool while the agent is running, and for disk space until a stop is asked. From
// then on it has only the reserve, and once that is spent it discards the rest so that the stop completes.
func (k *keeper) spoolStdout(running, asked context.Context) {
	defer k.spool.finish()
	spent := false
	drain(k.agent.stdout, func(p []byte) {
		if spent {
			return
		}
		p = k.spool.append(asked, p)
		if len(p) > 0 {
			<-running.Done()
			os.Remove(reserveFile)
			spent = len(k.spool.append(asked, p)) > 0
		}
		k.spool.awaitRoom(running)
	})
}

func (k *keeper) feedStdin() {
	for range k.input.ready {
		fed := 0
		for _, write := range k.input.take() {
			// An agent that has closed its stdin wants no more.
			_, _ = k.agent.stdin.Write(write.data)
			fed += len(write.data)
		}
		if fed > 1<<20 {
			debug.FreeOSMemory()
		}
	}
}

// update changes the state and its copy on disk. The copy matters only once the holder is gone, so a failure to save
// it does not stop the run.
func (k *keeper) update(change func(*state)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	change(&k.state)
	_ = k.state.save(k.stateFile)
}

func (k *keeper) noteSpooled(offset int64) {
	k.mu.Lock()
	k.spooled = offset
	k.mu.Unlock()
	k.changed.ring()
}

func (k *keeper) noteStderr(p []byte) {
	k.update(func(s *state) {
		if (s.stderr+int64(len(p)))/stderrStep > s.stderr/stderrStep {
			k.changed.ring()
		}
		s.addStderr(p)
	})
}

func (k *keeper) noteExit(status syscall.WaitStatus) {
	k.update(func(s *state) {
		s.reaped = true
		if status.Signaled() {
			s.signal = status.Signal()
		} else {
			s.code = uint8(status.ExitStatus())
		}
	})
}

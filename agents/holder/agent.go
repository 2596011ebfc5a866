package holder

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

const (
	pipeChunk = 64 << 10
	// maxLeftover is the most that a pipe can hold. It bounds the last read of one that a spared process still fills.
	maxLeftover = 1 << 20
)

// agent is the holder's child and the holder's ends of its pipes.
type agent struct {
	process
	stdin, stdout, stderr *os.File
	exited                chan syscall.WaitStatus
}

// startAgent executes the agent. Its marker replaces one that the server has inherited from another run.
func startAgent(cfg Config, marker string) (*agent, error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	stdin, toStdin, inErr := os.Pipe()
	fromStdout, stdout, outErr := os.Pipe()
	fromStderr, stderr, errErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	defer stderr.Close()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, err
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, syscall.SIGCHLD)

	cmd := exec.Command(cfg.Path, cfg.Args...)
	cmd.Dir = cfg.WorkDir
	cmd.Env = append(slices.DeleteFunc(cfg.Env, func(v string) bool { return v == holderMark }), markerName+"="+marker)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	// In a group of its own, an agent that signals its group misses the holder.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	info, err := inspect(cmd.Process.Pid)
	if err != nil {
		return nil, errors.Join(err, cmd.Process.Kill())
	}
	a := &agent{info.process, toStdin, fromStdout, fromStderr, make(chan syscall.WaitStatus, 1)}
	go a.reap(deaths)
	return a, nil
}

// reap collects the agent and every orphan that the holder adopts.
func (a *agent) reap(deaths <-chan os.Signal) {
	agentPID := a.PID
	for range deaths {
		for {
			var status syscall.WaitStatus
			pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
			if pid <= 0 {
				break
			}
			if pid == agentPID {
				agentPID = 0
				a.exited <- status
			}
		}
	}
}

// stream is a pipe, a file or a socket.
type stream interface {
	io.ReadWriter
	syscall.Conn
}

// drain passes all that arrives on a pipe to consume, until the pipe ends or is cut.
func drain(pipe *os.File, consume func([]byte)) {
	buffer := make([]byte, pipeChunk)
	for {
		n, err := readQuickly(pipe, buffer)
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			break
		}
		consume(buffer[:n])
	}
	raw, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		for left := maxLeftover; left > 0; {
			n, _ := syscall.Read(int(fd), buffer)
			if n <= 0 {
				return
			}
			consume(buffer[:n])
			left -= n
		}
	})
}

// cutOutput makes drain take what the pipes hold and return, even if a process outside the run keeps them open.
func (a *agent) cutOutput() {
	_ = a.stdout.SetReadDeadline(time.Now())
	_ = a.stderr.SetReadDeadline(time.Now())
}

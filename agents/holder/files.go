package holder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	runFile     = "run.json"
	stateFile   = "state"
	socketFile  = "socket"
	reserveFile = "reserve"
)

// run identifies a run's processes. These fields mean the same in every version, so any server can end any run.
type run struct {
	Version int     `json:"version"`
	Marker  string  `json:"marker"`
	Boot    string  `json:"boot"`
	Holder  process `json:"holder"`
	Agent   process `json:"agent"`
}

func (r run) save(dir string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, runFile)
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// loadRun reads a run's record. A run that is half made, or from before a reboot, has no processes.
func loadRun(dir string) (run, error) {
	path := filepath.Join(dir, runFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(dir)
	}
	if err != nil {
		return run{}, err
	}
	if len(bytes.Trim(data, "\x00")) == 0 {
		return run{Version: version}, nil
	}
	var r run
	if err := json.Unmarshal(data, &r); err != nil {
		return run{}, fmt.Errorf("%s is damaged: %w", path, err)
	}
	boot, err := bootID()
	if err != nil {
		return run{}, err
	}
	if r.Boot != boot {
		return run{Version: r.Version}, nil
	}
	return r, nil
}

const (
	// stateSize is one page, so that a single write replaces the state whole and needs no new disk space.
	stateSize       = 4096
	stateHeaderSize = 24
	tailSize        = stateSize - stateHeaderSize
)

// causes lists each cause at the index that stands for it on disk.
func causes() []Cause { return []Cause{"", Exited, Stopped, Abandoned, Lost} }

// state is what a server needs to know of a holder that is gone.
type state struct {
	written uint64
	stderr  int64
	cause   Cause
	// reaped says that code or signal is known.
	reaped bool
	code   uint8
	signal syscall.Signal
	tail   []byte
}

func (s *state) addStderr(p []byte) {
	s.stderr += int64(len(p))
	p = p[max(0, len(p)-tailSize):]
	s.tail = append(slices.Delete(s.tail, 0, max(0, len(s.tail)+len(p)-tailSize)), p...)
}

func (s *state) save(f *os.File) error {
	var b [stateSize]byte
	order.PutUint64(b[0:], s.written)
	order.PutUint64(b[8:], uint64(s.stderr))
	b[16] = byte(slices.Index(causes(), s.cause))
	if s.reaped {
		b[17], b[18], b[19] = 1, s.code, byte(s.signal)
	}
	order.PutUint32(b[20:], uint32(len(s.tail)))
	copy(b[stateHeaderSize:], s.tail)
	_, err := f.WriteAt(b[:], 0)
	return err
}

// loadState returns the zero state if none has reached the disk.
func loadState(dir string) state {
	b, err := os.ReadFile(filepath.Join(dir, stateFile))
	if err != nil || len(b) != stateSize || int(b[16]) >= len(causes()) {
		return state{}
	}
	return state{
		written: order.Uint64(b[0:]),
		stderr:  int64(order.Uint64(b[8:])),
		cause:   causes()[b[16]],
		reaped:  b[17] == 1,
		code:    b[18],
		signal:  syscall.Signal(b[19]),
		tail:    b[stateHeaderSize:][:min(order.Uint32(b[20:]), tailSize)],
	}
}

// exit describes the end of the run, with fallback as its cause if the holder recorded none.
func (s *state) exit(fallback Cause) *Exit {
	e := &Exit{Code: -1, Cause: s.cause, Stderr: strings.ToValidUTF8(string(s.tail), "\uFFFD")}
	if e.Cause == "" {
		e.Cause = fallback
	}
	if s.signal != 0 {
		e.Signal = unix.SignalName(s.signal)
	} else if s.reaped {
		e.Code = int(s.code)
	}
	return e
}

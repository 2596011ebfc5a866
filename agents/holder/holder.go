// Package holder keeps an agent's process and pipes alive while the server restarts.
//
// A holder is a detached process, one for each run of an agent. It appends the agent's stdout to a spool on disk and
// takes numbered writes for its stdin on a private socket. The server begins a run with [Start], follows it with
// [Attach] and deletes it with [Remove]. docs/contributing/holder.md describes the protocol and the files.
package holder

import (
	"errors"
	"time"
)

const (
	// version covers the socket protocol and the files of a run.
	version = 1

	maxLine     = 64 << 20
	maxSpool    = 256 << 20
	segmentSize = 1 << 20
	batchSize   = 256 << 10
	// stderrStep is how much stderr must grow to be reported by itself.
	stderrStep = 1 << 20

	// stopGrace is the agent's time between SIGTERM and SIGKILL.
	stopGrace = 3 * time.Second
	// stopPatience is a holder's time to complete a stop before the server takes over.
	stopPatience = stopGrace + 2*time.Second
)

// ErrDisplaced is returned by [Conn.Next] once a newer [Attach] has taken the run.
var ErrDisplaced = errors.New("another server has attached to this agent")

// Config describes a run.
type Config struct {
	// Dir is the private folder of the run. Start creates it.
	Dir string
	// Launcher is a command that calls [Main] with the words appended to it, such as {"/path/to/perch", "hold"}.
	Launcher []string
	// Path is the agent's program. A bare name is looked up in the caller's PATH.
	Path string
	// Args follow the program's name.
	Args []string
	// Env is the agent's whole environment. It never reaches the disk or a command line.
	Env     []string
	WorkDir string
	// Files are written to Dir before the agent starts, and may be executed.
	Files map[string]string
	// HoldFor is how long the agent runs on with no server attached. The first Attach has at least five seconds.
	HoldFor time.Duration
}

// Line is a line of the agent's stdout.
type Line struct {
	// Data is the line without its LF or CRLF.
	Data []byte
	// End is the spool offset after the line.
	End int64
	// Skipped is the length of a line that has no Data: it is over 64 MiB, or part of it is missing from the spool.
	Skipped int64
}

// Cause says why a run ended.
type Cause string

const (
	// Exited means that the agent ended without the holder's doing.
	Exited Cause = "exited"
	// Stopped means that a server asked for the end.
	Stopped Cause = "stopped"
	// Abandoned means that no server attached within Config.HoldFor.
	Abandoned Cause = "abandoned"
	// Lost means that the holder died or was told to end, as at a shutdown.
	Lost Cause = "lost"
)

// Exit is the end of a run.
type Exit struct {
	// Code is the agent's exit code, or -1 if a signal ended it or its status is unknown.
	Code int
	// Signal names the signal that ended the agent, such as "SIGKILL".
	Signal string
	Cause  Cause
	// Stderr is the last 4 KB of the agent's stderr.
	Stderr string
}

// Batch is what has happened since the previous one.
type Batch struct {
	Lines []Line
	// Stderr counts the bytes that the agent has written to stderr. Each further MiB causes a batch.
	Stderr int64
	// Written is the number of the last write accepted. A change causes a batch. After a reboot it may be too low.
	Written uint64
	// Exit is set in a last batch, which has no lines, once all the run's processes are gone.
	Exit *Exit
}

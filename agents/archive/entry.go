package archive

import (
	"time"

	"perch/agents"
)

// Entry is what one record of a stored conversation says. Most fields are empty in most records.
type Entry struct {
	At time.Time
	// ID and Parent link the records of an agent that keeps abandoned branches in its file. Parent is set where a
	// branch may begin, and Root where one begins that has nothing before it.
	ID, Parent string
	Root       bool
	// Leaf is the ID of the record from which the agent will resume, unless a later one says otherwise.
	Leaf string
	// Rewinds says that turns were taken back here, even if nothing has been said since.
	Rewinds bool
	// Point is the Launch.ForkAt of a fork that ends with this record.
	Point string
	Dir   string
	// Title is a name for the conversation, and Named says that a person chose it.
	Title string
	Named bool
	// Child marks the whole conversation as a subagent's.
	Child bool
	// Undone is how many of the turns before it the person took back.
	Undone int
	// Queue is what became of the prompts that wait for a turn, and Queued is the one that joined them.
	Queue  QueueChange
	Queued string
	// Events are turn starts, messages, tool calls and results, compactions and notices.
	Events []agents.Payload
}

// Prompt is the prompt with which the entry starts a turn, if it does.
func (e Entry) Prompt() *agents.Prompt {
	for _, event := range e.Events {
		if started, ok := event.(*agents.TurnStarted); ok {
			return started.Prompt
		}
	}
	return nil
}

// Start adds the start of a turn.
func (e *Entry) Start(text string) {
	e.Events = append(e.Events, &agents.TurnStarted{Prompt: &agents.Prompt{Text: agents.Text{Text: text}}})
}

// Format is a driver whose agent also runs in a terminal, and stores its conversations.
type Format interface {
	// Entry translates a line of a transcript, or a message of a database with its parts. What it does not know gives
	// an empty entry. dir is the conversation's folder.
	Entry(record []byte, dir string) Entry
	// Terminal is the arguments that resume a conversation in a terminal.
	Terminal(conversation string) []string
}

// Pinner is a Format whose agent resumes from the last Leaf in its file, whichever process wrote that.
type Pinner interface {
	// Pin is a record with this Leaf.
	Pin(conversation, leaf string) []byte
}

// Chained is a Format whose file may go on from the beginning of another.
type Chained interface {
	// Base takes a file's path and first record. It gives the file that comes before, and how many of its bytes count.
	// The size is 0 if there is none, and the path is empty if it is missing.
	Base(path string, first []byte) (base string, size int64)
}

// Collect returns an output that adds events to an entry, so that a driver can translate a record as it does a frame.
// It takes only Emit and Finish.
func Collect(e *Entry) agents.Output { return collector{entry: e} }

type collector struct {
	agents.Output
	entry *Entry
}

func (c collector) Emit(event agents.Payload) { c.entry.Events = append(c.entry.Events, event) }
func (collector) Finish(string)               {}

package run

import (
	"bytes"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"unicode/utf8"

	"perch/agents"
)

// Conversation keeps a driver's panic to its own run. The spool outlasts the server, so a line that crashed one server
// would crash every later one.
type Conversation struct {
	driven  agents.Conversation
	saved   []byte
	skipped bool // the notice about an unreadable line has been given
}

func newConversation(driver agents.Driver, launch agents.Launch, saved []byte) (*Conversation, error) {
	conversation, err := driver.Conversation(launch, saved)
	return &Conversation{driven: conversation, saved: saved}, err
}

// survives logs no panic's own value, which may quote the agent, unless it is the runtime's.
func survives(act func()) (ok bool) {
	defer func() {
		if cause := recover(); cause != nil {
			if _, safe := cause.(runtime.Error); !safe {
				cause = fmt.Sprintf("%T", cause)
			}
			slog.Error("a driver panicked", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	act()
	return true
}

func driverFault() *agents.Problem {
	return agents.Problemf(agents.CodeAgentFailed,
		"perch lost track of the agent through a fault of its own, and stopped it. `perch logs` has the details.").
		WithRemedy(ContinueRemedy)
}

// Read skips a line that the driver cannot handle.
func (c *Conversation) Read(line []byte, out agents.Output) {
	if !utf8.Valid(line) {
		line = bytes.ToValidUTF8(line, []byte(string(utf8.RuneError)))
	}
	if !survives(func() { c.driven.Read(line, out) }) && !c.skipped {
		c.skipped = true
		out.Emit(&agents.Notice{
			Level: agents.LevelWarning,
			Problem: *agents.Problemf("unreadable",
				"perch could not handle a line from the agent, and skipped it. `perch logs` has the details.").
				WithRemedy("If the turn hangs, stop it."),
		})
	}
}

// command ends the run if the driver fails, since nobody knows what the agent was told.
func (c *Conversation) command(out agents.Output, act func()) {
	if !survives(act) {
		out.Fail(driverFault())
	}
}

// save ends the run if its state cannot be kept, and gives the last state that could.
func (c *Conversation) save(out agents.Output) []byte {
	c.command(out, func() { c.saved = c.driven.Save() })
	return c.saved
}

func (c *Conversation) Start(out agents.Output) { c.command(out, func() { c.driven.Start(out) }) }

func (c *Conversation) Prompt(in agents.Input, out agents.Output) {
	c.command(out, func() { c.driven.Prompt(in, out) })
}

func (c *Conversation) Steer(in agents.Input, out agents.Output) {
	c.command(out, func() { c.driven.Steer(in, out) })
}

func (c *Conversation) Answer(ask string, answer agents.Answer, out agents.Output) {
	c.command(out, func() { c.driven.Answer(ask, answer, out) })
}

func (c *Conversation) Interrupt(out agents.Output) {
	c.command(out, func() { c.driven.Interrupt(out) })
}

func (c *Conversation) StopTask(id string, out agents.Output) {
	c.command(out, func() { c.driven.StopTask(id, out) })
}

func (c *Conversation) Configure(spec agents.Spec, out agents.Output) (relaunch bool) {
	c.command(out, func() { relaunch = c.driven.Configure(spec, out) })
	return relaunch
}

// AskTools reconnects a server, or with no name lists the toolset. It reports whether the driver can.
func (c *Conversation) AskTools(reconnect string, out agents.Output) bool {
	tools, can := c.driven.(agents.ToolsetConversation)
	if can && reconnect != "" {
		c.command(out, func() { tools.Reconnect(reconnect, out) })
	} else if can {
		c.command(out, func() { tools.ListTools(out) })
	}
	return can
}

// Printing reports whether the agent has to be asked for a command's output.
func (c *Conversation) Printing() (printing bool) {
	if poller, ok := c.driven.(agents.Poller); ok {
		survives(func() { printing = poller.Printing() })
	}
	return printing
}

// Poll may be called only while Printing.
func (c *Conversation) Poll(out agents.Output) {
	c.command(out, func() { c.driven.(agents.Poller).Poll(out) })
}

// Discard reports whether the driver has something to remove. It then calls Fail once that is done.
func (c *Conversation) Discard(out agents.Output) (underWay bool) {
	if discarder, ok := c.driven.(agents.Discarder); ok {
		c.command(out, func() { underWay = discarder.Discard(out) })
	}
	return underWay
}

package eventlog

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxOutput is how many bytes are kept of what a running command has printed.
	MaxOutput = 4 << 10
	// maxOutputs is how many of a session's commands show their output at once.
	maxOutputs = 16
)

// Output is the end of what a running command has printed. It is never stored.
type Output struct {
	Call string `json:"call" doc:"The tool call that runs the command."`
	Text string `json:"text" doc:"The last 4 KiB at most. It replaces the call's earlier output."`
}

// Outputs are those of a session's running commands.
type Outputs []Output

// Add appends to a call's output, or replaces it. It reports whether that changed anything.
func (all *Outputs) Add(call, text string, replace bool) bool {
	i := slices.IndexFunc(*all, func(o Output) bool { return o.Call == call })
	if i < 0 {
		if text == "" || len(*all) == maxOutputs {
			return false
		}
		i, *all = len(*all), append(*all, Output{Call: call})
	}
	before := (*all)[i].Text
	if !replace {
		text = before + text
	}
	(*all)[i].Text = tail(text, MaxOutput)
	return (*all)[i].Text != before
}

// Drop forgets a call's output, and reports whether it had any.
func (all *Outputs) Drop(call string) bool {
	before := len(*all)
	*all = slices.DeleteFunc(*all, func(o Output) bool { return o.Call == call })
	return len(*all) < before
}

// tail is the last limit bytes of text at most, cut between characters, and holds no reference to the rest.
func tail(text string, limit int) string {
	start := max(0, len(text)-limit)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return strings.Clone(text[start:])
}

// PostOutputs replaces the outputs on the board, and wakes the readers that want them.
func (b *Board) PostOutputs(outputs Outputs) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.outputs = slices.Clone(outputs)
	for feed := range b.readers {
		if feed.wantsOutputs {
			feed.wake()
		}
	}
}

// OutputsWanted reports whether any reader wants outputs.
func (b *Board) OutputsWanted() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for feed := range b.readers {
		if feed.wantsOutputs {
			return true
		}
	}
	return false
}

// WantOutputs adds the output of running commands to a feed's updates. It is for the session's owner alone: nothing in
// that output is masked.
func (f *Feed) WantOutputs() {
	f.board.mu.Lock()
	defer f.board.mu.Unlock()
	f.wantsOutputs = true
}

// newOutputs returns the outputs that differ from those that the reader has.
func (f *Feed) newOutputs() (changed []Output) {
	f.board.mu.Lock()
	defer f.board.mu.Unlock()
	if !f.wantsOutputs {
		return nil
	}
	for _, output := range f.board.outputs {
		if !slices.Contains(f.outputs, output) {
			changed = append(changed, output)
		}
	}
	f.outputs = f.board.outputs
	return changed
}

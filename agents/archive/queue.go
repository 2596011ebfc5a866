package archive

import (
	"slices"
	"strings"
)

// QueueChange is a change to the prompts that were typed during a turn.
type QueueChange int

const (
	QueueJoined   QueueChange = iota + 1
	QueueLeft                 // the first, which is stored again as a prompt
	QueueAbsorbed             // the first, into the running turn. Early versions store it nowhere else.
	QueueEmptied
)

const queueReach = 4 << 20

// Records is a conversation that can be read from any position.
type Records interface {
	Forward(from int64, each func(position int64, record []byte) bool) (next int64, err error)
	Backward(until int64, each func(position int64, record []byte) bool) error
}

// Read translates the record at a position, with what only the records around it can tell.
func Read(records Records, format Format, position int64, record []byte, dir string) Entry {
	e := format.Entry(record, dir)
	if e.Queue != QueueAbsorbed {
		return e
	}
	if text := absorbed(records, format, position); text != "" {
		e.Start(text)
	}
	return e
}

// absorbed gives the prompt that a turn took in at a QueueAbsorbed, unless another record shows it.
func absorbed(records Records, format Format, at int64) string {
	var changes []Entry
	var shown []string
	waiting := 0
	// What cannot be read gives no prompt.
	_ = records.Backward(at, func(position int64, record []byte) bool {
		e := format.Entry(record, "")
		switch e.Queue {
		case QueueEmptied:
			return false
		case QueueJoined:
			changes, waiting = append(changes, e), waiting+1
		case QueueLeft, QueueAbsorbed:
			changes, waiting = append(changes, e), waiting-1
		}
		prompt := e.Prompt()
		if prompt != nil && waiting <= 0 {
			shown = append(shown, strings.TrimSpace(prompt.Text.Text))
		}
		return (prompt == nil || waiting <= 0) && at-position < queueReach
	})
	var queue []string
	for _, e := range slices.Backward(changes) {
		if e.Queue == QueueJoined {
			queue = append(queue, e.Queued)
		} else if len(queue) > 0 {
			queue = queue[1:]
		}
	}
	if len(queue) == 0 || queue[0] == "" {
		return ""
	}
	// Its own record, if it has one, comes before the model's next reply.
	replied := false
	_, _ = records.Forward(at, func(position int64, record []byte) bool {
		e := format.Entry(record, "")
		if prompt := e.Prompt(); prompt != nil {
			shown = append(shown, strings.TrimSpace(prompt.Text.Text))
		} else {
			replied = e.Point != "" && e.Parent != ""
		}
		return !replied && position-at < queueReach
	})
	if !replied || slices.Contains(shown, queue[0]) {
		return ""
	}
	return queue[0]
}

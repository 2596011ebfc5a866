package archive

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"time"
)

// LineCounter is a driver whose agent records its model calls in files of lines.
type LineCounter interface {
	// UsageFiles lists a place's files in the order in which to read them.
	UsageFiles(Place) []File
	// CountLine gives the call that a line of a file records, or an empty one.
	CountLine(path string, line []byte, r *Reading) Call
}

// Totaller is a LineCounter that sets Reading.RunningTotal.
type Totaller interface {
	// TotalledAs is the name under which a running total has the calls of a model.
	TotalledAs(model string) string
}

// RowCounter is a driver whose agent records its model calls in Home.Database.
type RowCounter interface {
	// UsageQuery selects the time of change and the data of the rows that changed at or after its one parameter. Both
	// times are in Unix milliseconds.
	UsageQuery() string
	// CountRow gives the call that a row's data records, or an empty one.
	CountRow(data []byte) Call
}

// Call is one request to a model.
type Call struct {
	// Key is the same in every line, copy and fork that records the call.
	Key          int64
	At           time.Time
	Model, Dir   string
	Conversation string  // set where the agent also keeps a running total
	Lumped       bool    // several requests, so the size of a prompt is unknown
	CostUSD      float64 // as the agent reckons it; zero if it does not say
	Tokens
}

// Key hashes the printed values of its parts. Keys are stored, so a driver that changes its parts, or the fields of
// one, counts every call again.
func Key(parts ...any) int64 {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// Reading is what the next lines of a file need of the earlier ones. It is stored.
type Reading struct {
	Conversation, Dir, Model, Turn string        `json:",omitempty"`
	At                             time.Time     `json:",omitzero"`
	RunningTotal                   *RunningTotal `json:"Ledger,omitempty"`
	// Unchecked says that the file has grown since RunningTotal was compared with its calls. Drivers leave it alone.
	Unchecked bool `json:"Owed,omitempty"`
	// Itemised says that the file has a record for each call, so that its sums are not needed.
	Itemised bool `json:"Records,omitempty"`
	// LastSum is the latest of those sums, in the driver's own form.
	LastSum json.RawMessage `json:"Total,omitempty"`
}

// RunningTotal is an agent's own total for a conversation and its forks. It has the calls that leave no line, such as
// compaction.
type RunningTotal struct {
	Start  int64 // Unix milliseconds
	Models map[string]Tokens
}

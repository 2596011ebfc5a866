// Package agents is the vocabulary that sessions, drivers, features and the API share.
package agents

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"
)

// Event is one committed entry of the log. Readers skip kinds that they do not know.
type Event struct {
	ID      int64           `json:"id" doc:"Orders every event of this machine."`
	Session string          `json:"session,omitempty" doc:"Absent on the machine's own notices."`
	Seq     int64           `json:"seq" doc:"Counts a session's events from 1, with no holes."`
	Turn    int64           `json:"turn" doc:"The latest turn that had started; 0 before the first."`
	At      time.Time       `json:"at"`
	Kind    string          `json:"kind"`
	Data    json.RawMessage `json:"data"`

	Actor    string `json:"actor,omitempty" doc:"Whose command made it: owner, perch, or a feature such as telegram or loop:ID. Absent for what the agent did."`
	Imported bool   `json:"imported,omitempty" doc:"It happened elsewhere, as in a terminal or the source of a fork."`
}

// Payload is the data of one kind of event. Payloads are passed as pointers.
type Payload interface {
	Kind() string
}

// Payloads returns an empty payload of every kind that this package defines.
func Payloads() []Payload {
	return []Payload{
		&SessionCreated{}, &SpecChanged{}, &DetailsChanged{}, &Seen{}, &PausesChanged{}, &ProcessChanged{},
		&CheckoutChanged{}, &SessionDeleted{}, &PromptQueued{}, &PromptEdited{}, &PromptsRemoved{}, &StopRequested{},
		&TurnStarted{}, &PromptSteered{}, &TurnEnded{}, &Message{}, &ToolCalled{}, &ToolFinished{},
		&AskOpened{}, &AskClosed{}, &ConversationBound{}, &TasksChanged{}, &ContextMeasured{}, &Compacted{}, &Cleared{},
		&TitleOffered{}, &Rewound{}, &Retrying{}, &LimitsReported{}, &Notice{},
		&FilesChanged{}, &FilesRestored{}, &AgentSwitched{}, &SessionMoved{}, &SessionArrived{},
	}
}

var payloadTypes = func() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, p := range Payloads() {
		types[p.Kind()] = reflect.TypeOf(p).Elem()
	}
	return types
}()

// Payload decodes the event's data. It is nil for a kind that this package does not define.
func (e Event) Payload() (Payload, error) {
	t, known := payloadTypes[e.Kind]
	if !known {
		return nil, nil
	}
	p := reflect.New(t).Interface().(Payload)
	if err := json.Unmarshal(e.Data, p); err != nil {
		return nil, fmt.Errorf("event %d (%s): %w", e.ID, e.Kind, err)
	}
	return p, nil
}

package agents

import (
	"testing"
	"time"
)

func TestATitleIsWhatAPromptFirstAsksFor(t *testing.T) {
	for prompt, want := range map[string]string{
		"  fix  the cart\r\nIt is broken":                  "fix the cart",
		"Hey, could you please add a dark mode?":           "Add a dark mode",
		"## Speed up the build":                            "Speed up the build",
		"Rename cart.go to basket.go. Then run the tests.": "Rename cart.go to basket.go",
		"Use a map, e.g. Set":                              "Use a map, e.g. Set",
		"please":                                           "please",
		"Move the session store to SQLite and write a migration for all old rows": "Move the session store to SQLite",
	} {
		if got := (Prompt{Text: Text{Text: prompt}}).Title(); got != want {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}

func TestAnAgentsTitleNeverReplacesAPersons(t *testing.T) {
	prompt, offer := &PromptQueued{Prompt: Prompt{Text: Text{Text: "fix it"}}}, &TitleOffered{" Fix\nthe cart"}
	named := Details{Title: "Mine"}
	for want, histories := range map[string][][]Payload{
		"Fix the cart": {
			{&SessionCreated{}, prompt, offer, &TitleOffered{"Later"}},
			{&SessionCreated{}, prompt, &DetailsChanged{Details{Title: "fix it", Pinned: true}}, offer},
		},
		"Mine": {
			{&SessionCreated{Details: named}, prompt, offer},
			{&SessionCreated{}, prompt, &DetailsChanged{named}, offer},
		},
	} {
		for _, history := range histories {
			var s Session
			for _, e := range history {
				s = s.After(time.Time{}, e)
			}
			if s.Title != want {
				t.Errorf("got %q, want %q", s.Title, want)
			}
		}
	}
}

package eventlog

import (
	"strconv"
	"strings"
	"testing"
)

func TestOutputsAreBounded(t *testing.T) {
	var all Outputs
	all.Add("build", strings.Repeat("é", MaxOutput), false)
	all.Add("build", "end", false)
	if want := strings.Repeat("é", MaxOutput/2-2) + "end"; all[0].Text != want {
		t.Errorf("kept %d bytes, beginning %.8q", len(all[0].Text), all[0].Text)
	}
	if !all.Add("build", "afresh", true) || all.Add("build", "afresh", true) || all[0].Text != "afresh" {
		t.Errorf("after the same text twice: %.20q", all[0].Text)
	}
	for i := range 100 {
		all.Add(strconv.Itoa(i), "text", false)
	}
	if len(all) != maxOutputs {
		t.Errorf("%d outputs are kept", len(all))
	}
}

func TestOutputsReachOnlyFeedsThatWantThem(t *testing.T) {
	log := &Log{}
	board, release := log.Board("session")
	defer release()
	guest := log.Follow("session", Cursor{}, func() { t.Error("a feed was woken for output that it does not want") })
	defer guest.Close()
	if board.OutputsWanted() {
		t.Error("outputs are wanted before any feed has asked")
	}
	owner := log.Follow("session", Cursor{}, func() {})
	defer owner.Close()
	owner.WantOutputs()

	board.PostOutputs(Outputs{{"a", "one"}, {"b", "two"}})
	if got := guest.newOutputs(); got != nil {
		t.Errorf("a feed that did not ask got %v", got)
	}
	if got := owner.newOutputs(); len(got) != 2 {
		t.Errorf("at first: %v", got)
	}
	board.PostOutputs(Outputs{{"a", "one"}, {"b", "three"}})
	if got := owner.newOutputs(); len(got) != 1 || got[0].Text != "three" {
		t.Errorf("after one changed: %v", got)
	}
}

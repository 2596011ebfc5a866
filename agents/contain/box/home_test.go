package box

import (
	"errors"
	"os"
	"testing"
)

func TestOnlyRefreshedTokensAreCarriedOut(t *testing.T) {
	h := Home{Real: t.TempDir(), Own: t.TempDir(), Login: "auth.json"}
	for _, c := range []struct{ dir, written, outside, inside string }{
		{h.Real, `{"a":{"refresh":"1","type":"oauth"}}`, `{"a":{"refresh":"1","type":"oauth"}}`,
			`{"a":{"refresh":"1","type":"oauth"}}`},
		{h.Own, `{"a":{"refresh":"2","type":"x"},"b":{}}`, `{"a":{"refresh":"2","type":"oauth"}}`,
			`{"a":{"refresh":"2","type":"x"},"b":{}}`},
		{h.Own, `{"a":`, `{"a":{"refresh":"2","type":"oauth"}}`, `{"a":`},
		{h.Real, `{"a":{"refresh":"3"}}`, `{"a":{"refresh":"3"}}`, `{"a":{"refresh":"3"}}`},
	} {
		if err := errors.Join(os.WriteFile(c.dir+"/auth.json", []byte(c.written), 0o600), h.carry()); err != nil {
			t.Fatal(err)
		}
		outside, _ := os.ReadFile(h.Real + "/auth.json")
		inside, _ := os.ReadFile(h.Own + "/auth.json")
		if string(outside) != c.outside || string(inside) != c.inside {
			t.Errorf("after %s: %s outside, %s inside", c.written, outside, inside)
		}
	}
}

func TestOnlyTheSessionsOwnTranscriptIsCarriedOut(t *testing.T) {
	const own, planted = "11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"
	h := Home{Real: t.TempDir(), Own: t.TempDir(), Transcripts: "%s.jsonl", Bound: t.TempDir() + "/bound"}
	if err := errors.Join(os.WriteFile(h.Own+"/"+own+".jsonl", nil, 0o600),
		os.WriteFile(h.Own+"/"+planted+".jsonl", nil, 0o600), os.WriteFile(h.Bound, []byte(own+"\n*\n"), 0o600),
		h.carry()); err != nil {
		t.Fatal(err)
	}
	if outside, _ := os.ReadDir(h.Real); len(outside) != 1 || outside[0].Name() != own+".jsonl" {
		t.Errorf("outside: %v", outside)
	}
}

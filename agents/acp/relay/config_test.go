package relay

import "testing"

func TestMergeKeepsTheUsersValuesAndTheirOrder(t *testing.T) {
	const added = `{"permission":{"bash*":"ask"},"on":true}`
	for own, want := range map[string]string{
		"":                                   added,
		"\ufeff{\"on\": false,} // a remark": `{"on":false,"permission":{"bash*":"ask"}}`,
		`{"permission":{"z":"deny","a":"allow"}}`: `{"permission":{"z":"deny","a":"allow","bash*":"ask"},"on":true}`,
		`{"permission":"deny"}`:                   `{"permission":{"*":"deny","bash*":"ask"},"on":true}`,
	} {
		if got, err := merge(own, added); err != nil || got != want {
			t.Errorf("%q gives %s, %v", own, got, err)
		}
	}
	for _, own := range []string{`[]`, `{"open":`} {
		if got, err := merge(own, added); err == nil {
			t.Errorf("%q gives %s", own, got)
		}
	}
}

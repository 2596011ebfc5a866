package account

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"perch/agents"
)

func TestAnAccountFollowsTheDefaultsRulesAndTakesNoKey(t *testing.T) {
	for name, texts := range map[string][4]string{
		"settings.json": {`{"env": {"KEY": "secret"}, "permissions": {"deny": ["a"]}, "hooks": {"x": "a"}}`,
			`{"hooks": {"x": "mine"}}`, `{"permissions": {"deny": ["b"]}}`,
			`{"permissions": {"deny": ["b"]}, "hooks": {"x": "mine"}}`},
		"config.toml": {"env.KEY = 'secret'\npermissions.deny = ['a']\nhooks.x = 'a'", "hooks.x = 'mine'",
			"permissions.deny = ['b']", "permissions.deny = ['b']\nhooks.x = 'mine'"},
	} {
		a := agent{Home: agents.Home{Dir: t.TempDir(), Settings: name, Inherited: []string{"permissions", "hooks"}}}
		dir, expected := t.TempDir(), t.TempDir()
		for i, into := range []string{a.Dir, dir, a.Dir, expected} {
			if err := os.WriteFile(filepath.Join(into, name), []byte(texts[i]), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := new(Service).inherit(a, dir); err != nil {
				t.Fatal(err)
			}
		}
		got, _ := readSettings(filepath.Join(dir, name))
		want, _ := readSettings(filepath.Join(expected, name))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

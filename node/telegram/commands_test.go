package telegram

import (
	"testing"
)

func TestCommandsAndTokensAsPeopleTypeThem(t *testing.T) {
	for given, want := range map[string]string{
		" /NEW  my shop \r\n": "new|my shop", "/get@Perch_Bot\na b": "get|a b", "/stop@other_bot": "", "say /stop": "|",
		"/tmp/a@b is full": "tmp/a|is full",
	} {
		name, argument, ours := parseCommand(given, "perch_bot")
		if ours != (want != "") || ours && name+"|"+argument != want {
			t.Errorf("%q: got %q, %q, %v", given, name, argument, ours)
		}
	}
	const token = "123456:made-up_made-up_made-up_made-up"
	for _, pasted := range []string{
		"\ufeff" + token + "\r\n", `"` + token + `"`, "bot" + token, "Use this token:\n" + token + "\nKeep it safe.",
	} {
		if got, _ := findToken(pasted); got != token {
			t.Errorf("%q gave %q", pasted, got)
		}
	}
}

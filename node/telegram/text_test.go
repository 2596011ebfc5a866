package telegram

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func pieces(text string, l limit) (all []string) {
	for head := ""; text != ""; all = append(all, head) {
		head, text = split(text, l)
	}
	return all
}

func FuzzSplitLosesNothing(f *testing.F) {
	f.Add("é😀", uint8(200))
	f.Add("```go\nline\n\n", uint8(90))
	f.Add("\n\n\n a", uint8(255))
	f.Fuzz(func(t *testing.T, part string, times uint8) {
		text := strings.Repeat(strings.ToValidUTF8(part[:min(len(part), 200)], ""), int(times))
		bare := func(text string) string { return strings.Join(strings.Fields(text), "") }
		if got := strings.Join(pieces(text, limit{bytes: 300}), ""); bare(got) != bare(text) {
			t.Errorf("%q became %q", text, got)
		}
		for _, piece := range pieces(text, limit{300, 20}) {
			if len(piece) > 300+maxFence+1 || strings.Count(piece, "\n") > 20 || !utf8.ValidString(piece) ||
				len(rich(piece).Markdown) > 2*len(piece) {
				t.Errorf("a piece is %q", piece)
			}
		}
	})
}

func TestACutCodeBlockIsClosedAndOpenedAgain(t *testing.T) {
	all := pieces("Here:\n````md\n"+strings.Repeat("```\nsome code\n", 200)+"````\nDone.", richLimit)
	if len(all) != 2 || !strings.HasSuffix(all[0], "\n````") || !strings.HasPrefix(all[1], "````md\n") {
		t.Errorf("got %q", all)
	}
}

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

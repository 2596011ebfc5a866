package acp

import (
	"os"
	"regexp"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/shell"

	"perch/agents"
)

// CustomAgent is an ACP agent from the settings. It is its own driver.
type CustomAgent struct {
	Name  string `json:"name" doc:"What sessions call it: its title in lower case, with dashes."`
	Title string `json:"title"`
	Line  string `json:"command" doc:"The program and its arguments, quoted as in a shell."`
}

// Presets are agents that are known to speak the protocol.
func Presets() []CustomAgent {
	return []CustomAgent{
		{"gemini-cli", "Gemini CLI", "gemini --acp"},
		{"grok", "Grok", "grok agent stdio"},
		{"kimi", "Kimi", "kimi acp"},
	}
}

func (a CustomAgent) Info() agents.Info {
	info := agents.Info{
		Name: a.Name, Title: a.Title, Images: true,
		Modes:   []agents.Mode{agents.ModeAsk, agents.ModeAcceptEdits, agents.ModeYolo},
		Install: "Install it, or correct its command in the settings.",
		SignIn:  "Run it once at the machine, and sign in there.",
	}
	if words, err := split(a.Line); err == nil {
		info.Executable = words[0]
	}
	return info
}

func (a CustomAgent) Command(l agents.Launch) (agents.Command, error) {
	if !l.Trusted {
		return agents.Command{}, &agents.Problem{Code: agents.CodeUntrusted,
			Remedy: "Your prompt is kept. Try again to confirm the folder, or use another agent.",
			Detail: a.Title + " cannot be told to leave out this folder's own config, so it was not started."}
	}
	words, err := split(a.Line)
	if err != nil {
		return agents.Command{}, err
	}
	return agents.Command{Args: words[1:]}, nil
}

func (a CustomAgent) Conversation(l agents.Launch, saved []byte) (agents.Conversation, error) {
	return newConversation(a.Info(), l, nil, saved)
}

// straightQuotes undoes what a phone's keyboard does to quotes and double dashes.
var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", " —", " --", "\u00a0", " ",
	"\ufeff", "", "\r", "")

var assignment = regexp.MustCompile(`^\w+=`)

// split returns a command's words. No shell runs it, and the only variable that it may use is HOME.
func split(line string) ([]string, error) {
	const plain = "Give a program and its arguments. For anything more, put it in a script."
	variable := ""
	words, err := shell.Fields(line, func(name string) string {
		if name == "HOME" {
			return os.Getenv(name)
		}
		if name != "IFS" && name != "PWD" || strings.Contains(line, "$"+name) {
			variable = name
		}
		return ""
	})
	switch {
	case err != nil:
		return nil, agents.Problemf(agents.CodeInvalid, "The command cannot be read: %v.", err).WithRemedy(plain)
	case variable != "":
		return nil, agents.Problemf(agents.CodeInvalid, "The command uses the variable %s.", variable).WithRemedy(plain)
	case len(words) == 0 || words[0] == "":
		return nil, agents.Problemf(agents.CodeInvalid, "The command is empty.").
			WithRemedy("Give the command that starts the agent in ACP mode.")
	case strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }):
		return nil, agents.Problemf(agents.CodeInvalid, "The command has more than one line, or a control character.").
			WithRemedy(plain)
	case assignment.MatchString(words[0]):
		return nil, agents.Problemf(agents.CodeInvalid, "The command begins by setting a variable.").WithRemedy(plain)
	case strings.Contains(words[0], "/") && words[0][0] != '/':
		return nil, agents.Problemf(agents.CodeInvalid, "The program's path is relative.").
			WithRemedy("Give its whole path, or just its name if it is on PATH.")
	}
	return words, nil
}

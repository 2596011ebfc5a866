package main

import (
	"slices"
	"strings"

	"perch/agents/agenttest"
)

type (
	step = agenttest.Step
	call = agenttest.Call
)

// paceMS is the time before each word, so that a reply can be watched as it streams.
var paceMS = 35

const (
	label = "*Scripted reply: no model is reading your words.*\n\n"
	// The first two scenes lead on to the next step of a task.
	toReview = "\n\n**Your turn:** open **Changes**, tap the changed line, write any comment and send it."
	toShip   = "\n\n**Your turn:** in **Changes**, run the check. Then tap the button at the bottom " +
		"until the work is committed and merged."
	menu = "\n\nFor more, send anything or name a scene: **question**, **plan**, **subagent**, " +
		"**background** or **markdown**."
)

// improvise plays the scene that the prompt names, or else the next in turn.
func improvise(request agenttest.Request, prompt string) []step {
	prompts, results := 0, []string{}
	for _, message := range request.Messages {
		if message.Role == agenttest.RoleUser && !strings.HasPrefix(message.Text, "<") {
			prompts, results = prompts+1, nil
		} else if message.Role == agenttest.RoleResult {
			results = append(results, message.Text)
		}
	}
	if n := len(results); n > 0 && strings.HasPrefix(results[n-1], "The user ") {
		return always("Understood, I will leave that. This is what reached me:\n\n> {{result}}")
	}
	names := []string{"fix", "question", "plan", "subagent", "background", "markdown"}
	scene := slices.IndexFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(prompt), name) })
	if scene < 0 {
		scene = max(0, prompts-1) % len(names)
	}
	commented := strings.Contains(prompt, "on the code. Please address")
	if !commented && scene == 0 && len(results) > 1 && strings.Contains(results[1], allPass) {
		return always("The tests pass already, so there is nothing to fix.")
	}
	steps := [][]step{fix(), question(), plan(), subagent(), background(), markdown()}[scene]
	ending := menu
	if commented {
		steps, ending = address(), toShip+menu
	} else if scene == 0 {
		ending = toReview
	}
	steps[0].Text = label + steps[0].Text
	steps[len(steps)-1].Text += ending
	for i := range steps {
		steps[i].PaceMS = paceMS
	}
	return steps
}

// always ends a scene at whatever step it has reached.
func always(text string) []step {
	return slices.Repeat([]step{{Text: text + menu, PaceMS: paceMS}}, 20)
}

func todos(done int) call {
	var list []agenttest.Todo
	for i, text := range []string{"Reproduce the failure", "Fix greet.sh", "Run the tests again"} {
		status := "pending"
		if i < done {
			status = "done"
		} else if i == done {
			status = "active"
		}
		list = append(list, agenttest.Todo{Text: text, Status: status})
	}
	return call{Todos: list}
}

func fix() []step {
	return []step{
		{
			Think: "I should see the failure before I change anything.",
			Text:  "I'll start by running the tests.", Call: todos(0),
		},
		{Call: call{Run: "sh test.sh"}},
		{Text: "With no argument it greets nobody: `Hello, !`. The name needs a default.", Call: todos(1)},
		{Call: call{Edit: "greet.sh", Old: faultyLine, New: fixedLine}},
		{Text: "Now the tests again.", Call: call{Run: "sh test.sh"}},
		{Call: todos(3)},
		{Text: "Fixed. `greet.sh` now falls back to a default name:\n\n```sh\n" + fixedLine + "\n```\n\n" +
			"| Call | Before | After |\n|---|---|---|\n| `greet.sh Ada` | Hello, Ada! | Hello, Ada! |\n| `greet.sh` " +
			"| Hello, ! | Hello, stranger! |"},
	}
}

func address() []step {
	return []step{
		{
			Text: "Whatever you wrote, I take it that this line should explain itself.",
			Call: call{Edit: "greet.sh", Old: fixedLine, New: fixedLine + " # if nobody is named"},
		},
		{Text: "It has a comment now."},
	}
}

func question() []step {
	return []step{
		{Text: "Two things before I go on.", Call: call{Ask: []agenttest.Question{
			{
				Header: "Tone", Text: "How should the greeting sound?",
				Choices: []string{"Plain: Hello, Ada!", "Formal: Good day, Ada."},
			},
			{
				Header: "Languages", Text: "Which languages should it speak?", Multiple: true,
				Choices: []string{"English", "French", "Japanese"},
			},
		}}},
		{Text: "Thank you. This is what reached me:\n\n> {{result}}"},
	}
}

func plan() []step {
	return []step{
		{Text: "This one deserves a plan first.", Call: call{
			Plan: "# Say goodbye too\n\n1. Add `farewell.sh`, shaped like `greet.sh`.\n2. " +
				"Give it the same default name.\n\nNo other file changes."}},
		{
			Text: "On to the plan.",
			Call: call{Write: "farewell.sh", Content: "#!/bin/sh\necho \"Goodbye, ${1:-stranger}!\"\n"},
		},
		{Text: "`farewell.sh` is in place."},
	}
}

func subagent() []step {
	return []step{
		{Text: "I'll have a subagent look round.", Call: call{Subagent: "Survey the project", Steps: []step{
			{Calls: []call{{Read: "README.md"}, {Read: "greet.sh"}, {Read: "test.sh"}}},
			{Text: "One script and two tests, with no dependencies.", PaceMS: 200},
		}}},
		{Text: "It found one script and two tests, with no dependencies."},
	}
}

func background() []step {
	return []step{
		{Text: "I'll start a slow job in the background.", Call: call{Run: "sleep 10 && echo built", Background: true}},
		{Text: "It runs for ten seconds. Close this tab if you like: I will speak up when it ends."},
		{Text: "The background job has finished. This turn began by itself."},
	}
}

func markdown() []step {
	return []step{{Text: "## Things to try\n\n- **Reload** while I am talking. " +
		"No word is lost.\n- Send a prompt *during* a turn. It waits in the queue.\n" +
		"- Deny a command and give a reason. I will quote it back.\n- Open a second tab. " +
		"Both show the same session.\n\n" +
		"```go\nfunc greet(name string) string {\n\treturn \"Hello, \" + cmp.Or(name, " +
		"\"stranger\") + \"!\"\n}\n```\n\n" +
		"> For real answers, sign in to an agent and start perch with `make run`."}}
}

package acp

import (
	"testing"

	"perch/agents/agenttest"
)

func FuzzConversation(f *testing.F) {
	const begin = `{"id":1,"result":{"protocolVersion":1}}
{"id":2,"result":{"sessionId":"S",` + twoModels + `}}
{"id":3,"result":{"model":"own/paid","efforts":{"own/paid":["low"]}}}
!prompt
{"id":4,"result":{}}
`
	event := func(kind, properties string) string {
		return `{"method":"_opencode/event","params":{"type":"` + kind + `","properties":{` + properties + "}}}\n"
	}
	update := func(fields string) string { return notice(fields) + "\n" }
	const end = `{"id":5,"result":{"stopReason":"end_turn"}}`
	// OpenCode's conversation is that of any ACP agent, and more.
	agenttest.FuzzDriver(f, OpenCode{}, begin+update(`"sessionUpdate":"agent_message_chunk","content":{"text":"Hi"}`)+
		update(
			`"sessionUpdate":"tool_call","toolCallId":"t","title":"edit","kind":"edit","rawInput":{"filePath":"<"},"content":[{"type":"diff","path":"a","newText":"y"}]`)+
		`{"id":"a","method":"session/request_permission","params":{"toolCall":{"toolCallId":"t","rawInput":{"diff":"@@\n+y"}},"options":[{"optionId":"o","kind":"allow_once"}]}}
!deny
{"id":6,"error":{"code":1}}
`+update(`"sessionUpdate":"tool_call_update","toolCallId":"t","status":"completed"`)+"!steer\n!stop\n"+end,
		begin+event("session.status", `"sessionID":"S","status":{"type":"busy"}`)+
			event("message.part.updated",
				`"part":{"type":"tool","tool":"task","callID":"c","state":{"metadata":{"sessionId":"V"}}}`)+
			event("message.part.updated",
				`"part":{"type":"tool","tool":"bash","callID":"d","sessionID":"V","state":{"status":"running","input":{"command":"ls"}}}`)+
			event("permission.asked", `"sessionID":"V","id":"p","permission":"bash","tool":{"callID":"d"}`)+
			event("question.asked", `"id":"q","questions":[{"question":"?"}]`)+"!allow\n"+
			event("message.part.updated", `"part":{"type":"step-finish","cost":1e308}`)+
			update(`"sessionUpdate":"available_commands_update","availableCommands":[{"name":"x"}]`)+
			update(
				`"sessionUpdate":"config_option_update","configOptions":[{"id":"e","category":"thought_level","currentValue":"a","options":[{"value":"low"}]}]`)+
			event("session.status", `"sessionID":"S","status":{"type":"idle"}`)+end+"\n!configure\n!prompt\n"+
			`{"id":7,"error":{"code":1}}`)
}

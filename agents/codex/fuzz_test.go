package codex

import (
	"testing"

	"perch/agents/agenttest"
)

func FuzzConversation(f *testing.F) {
	const begin = `{"id":1,"result":{}}
{"id":2,"result":{}}
{"id":3,"result":{}}
{"id":4,"result":{"data":[{"name":"unified_exec_tty"}]}}
{"id":5,"result":{}}
{"id":6,"result":{"exitCode":1,"stderr":"bwrap: no"}}
{"id":7,"result":{"data":[{"skills":[{"name":"s","enabled":true}]}]}}
{"id":8,"result":{"data":[{"model":"m","isDefault":true}]}}
{"id":9,"result":{"thread":{"id":"T"}}}
!prompt
{"method":"turn/started","params":{"threadId":"T","turn":{"id":"U"}}}
`
	const end = `{"method":"turn/completed","params":{"threadId":"T","turn":{"status":"completed"}}}`
	agenttest.FuzzDriver(f, Driver{},
		begin+`{"method":"item/agentMessage/delta","params":{"threadId":"T","itemId":"a","delta":"Hi"}}
{"method":"item/started","params":{"threadId":"T","item":{"type":"fileChange","id":"e","changes":[{"path":"a","kind":{"type":"update"},"diff":"@@ -1 +1 @@\n-x"}]}}}
{"id":0,"method":"item/fileChange/requestApproval","params":{"threadId":"T","itemId":"e"}}
!deny
{"id":12,"error":{"code":1}}
{"id":1,"method":"item/tool/requestUserInput","params":{"threadId":"T","questions":[{"id":"q"}]}}
{"id":2,"method":"item/permissions/requestApproval","params":{"threadId":"T","permissions":{"a":"<"}}}
!allow
!steer
!stop
`+end,
		begin+
			`{"method":"item/started","params":{"threadId":"T","item":{"type":"commandExecution","id":"c","command":"/bin/sh -c ls"}}}
{"id":0,"method":"item/commandExecution/requestApproval","params":{"threadId":"T","itemId":"c","command":"/bin/sh -c ls"}}
{"id":1,"method":"item/commandExecution/requestApproval","params":{"threadId":"T"}}
{"method":"item/completed","params":{"threadId":"T","item":{"type":"collabAgentToolCall","tool":"spawnAgent","id":"s","receiverThreadIds":["V"]}}}
{"method":"turn/started","params":{"threadId":"V","turn":{"id":"W"}}}
{"method":"item/completed","params":{"threadId":"T","item":{"type":"plan","text":"p"}}}
`+end+`
!configure
!allow
!task
{"id":13,"result":{"data":[{"itemId":"c"}]}}`,
		begin+
			`{"method":"account/rateLimits/updated","params":{"rateLimits":{"primary":{"usedPercent":100,"resetsAt":2000000000000}}}}
{"method":"thread/tokenUsage/updated","params":{"threadId":"T","tokenUsage":{"total":{"inputTokens":9},"last":{"inputTokens":9}}}}
{"method":"turn/completed","params":{"threadId":"T","turn":{"status":"failed","error":{"codexErrorInfo":"usageLimitExceeded"}}}}`)
}

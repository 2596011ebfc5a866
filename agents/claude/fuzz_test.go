package claude_test

import (
	"testing"

	"perch/agents/agenttest"
	"perch/agents/claude"
)

func FuzzConversation(f *testing.F) {
	const begin = `{"type":"control_response","response":{"subtype":"success","request_id":"perch-1","response":{"models":[{"value":"default"}]}}}
!prompt
{"type":"command_lifecycle","command_uuid":"P","state":"started"}
` + initFrame + "\n"
	agenttest.FuzzDriver(f, claude.New(), begin+`{"type":"stream_event","event":{"type":"message_start"}}
{"type":"stream_event","event":{"type":"content_block_start","content_block":{"type":"text"}}}
{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"Hi"}}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Hi"},{"type":"tool_use","id":"T","name":"Edit","input":{"file_path":"a","old_string":"x","new_string":"y"}}]}}
{"type":"control_request","request_id":"X","request":{"subtype":"can_use_tool","tool_name":"Edit","tool_use_id":"T","input":{"file_path":"a","old_string":"x"}}}
!allow
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"T","content":"ok"}]},"tool_use_result":{"filePath":"a","structuredPatch":[{"lines":["-x","","+y"]}]}}
!steer
!stop
`+success,
		begin+
			`{"type":"control_request","request_id":"X","request":{"subtype":"can_use_tool","tool_name":"AskUserQuestion","input":{"questions":[{"question":"<?>"}]}}}
!allow
{"type":"control_request","request_id":"Y","request":{"subtype":"can_use_tool","tool_name":"ExitPlanMode","input":{"plan":"p"}}}
!deny
{"type":"control_cancel_request","request_id":"Y"}
!configure
{"type":"control_response","response":{"subtype":"error","request_id":"perch-2"}}
{"type":"system","subtype":"status","permissionMode":"plan"}
{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_id":"b"}]}
{"type":"system","subtype":"task_started","task_id":"b","tool_use_id":"T"}
!task`,
		begin+
			`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"T","name":"CronCreate","input":{}},{"type":"tool_use","id":"U","name":"TaskCreate","input":{"subject":"s"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"T"},{"type":"tool_result","tool_use_id":"U"}]},"tool_use_result":{"id":"c","nextFireAt":9000000000000000000,"task":{"id":"1"}}}
{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":9000000000000000000}}
{"type":"result","is_error":true,"model_usage_since_last_result":{"m":{"costUSD":1e308},"n":{"costUSD":1e308}}}`)
}

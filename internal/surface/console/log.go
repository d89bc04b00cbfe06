package console

import (
	"cmp"
	"io"

	"example.org/commons/api"
	"example.org/commons/internal/surface/httpio"
)

type logPage struct {
	Asked      api.LogRequest
	Events     []api.Event
	Checkpoint api.Checkpoint
	Key        api.LogKey
	More       pager
}

func (s *console) log(v *visit) page {
	in := asked[api.LogRequest](v, "actor", "action", "target", "cursor")
	v.lookAtLog(in)
	in.Newest = true
	list := must(v, api.ListEvents, in)
	data := logPage{in, list.Events, must(v, api.GetCheckpoint, api.None{}), must(v, api.GetLogKey, api.None{}), v.more(list.Next)}
	return page{Template: "log", Section: "log", Title: "Log", Data: data, Still: true}
}

// lookAtLog turns to the space of the member whose acts are asked for. A steward's log is always that of one space.
func (v *visit) lookAtLog(in api.LogRequest) {
	v.look()
	if v.Operator && v.Space == "" || len(v.Spaces) == 0 {
		return
	}
	v.Space = cmp.Or(v.spaceOf(in.Actor), v.Space, v.Spaces[0].Name)
	v.call.Space = v.Space
}

func checkLog(v *visit, in api.CheckLogRequest) answer {
	check := must(v, api.CheckLog, in)
	if !check.Intact {
		return answer{Says: "The log does not verify: " + brief(500, check.Fault), Tone: "bad"}
	}
	return answer{Says: "The server found all " + number(check.Events) + " events and their texts intact."}
}

func (s *console) checkpoint(v *visit) {
	if note := must(v, api.GetCheckpoint, api.None{}); v.err == nil {
		_, _ = io.WriteString(httpio.Attachment(v.w, "commons-checkpoint.txt"), string(note)) // nobody is left to tell
	}
}

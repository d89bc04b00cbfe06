package console

import (
	"cmp"
	"io"
	"strings"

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
	data := logPage{Checkpoint: must(v, api.GetCheckpoint, api.None{}), Key: must(v, api.GetLogKey, api.None{})}
	data.Asked = v.logFilters()
	in := data.Asked
	in.Newest, in.Page = true, v.page()
	if list := filtered(v, api.ListEvents, in); list != nil {
		data.Events, data.More = list.Events, v.more(list.Next)
	}
	return page{Template: "log", Section: "log", Title: "Log", Data: data, Still: true}
}

// logFilters reads the log's form, and turns to the space of the member or resource that it names. A steward's log is always that of one space.
func (v *visit) logFilters() api.LogRequest {
	in := asked[api.LogRequest](v, "about", "actor", "action", "target")
	v.look()
	if v.Operator && v.Space == "" || len(v.Spaces) == 0 {
		return in
	}
	spaceOf := func(typed string) string {
		name := typed[strings.IndexByte(typed, ':')+1:]
		return v.spaceOf(strings.ToLower(strings.TrimLeft(name, " @#")))
	}
	v.Space = cmp.Or(spaceOf(in.Actor), spaceOf(in.About), v.Space, v.Spaces[0].Name)
	v.call.Space = v.Space
	return in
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

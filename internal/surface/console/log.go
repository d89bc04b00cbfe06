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
	Check      *api.LogCheck
	More       string
}

func (s *console) log(v *visit) page { return s.logWith(v, nil) }

func (s *console) logWith(v *visit, check *api.LogCheck) page {
	in := asked[api.LogRequest](v, "actor", "action", "target", "cursor")
	v.lookAtLog(in)
	in.Newest = true
	list := must(v, api.ListEvents, in)
	data := logPage{in, list.Events, must(v, api.GetCheckpoint, api.None{}), must(v, api.GetLogKey, api.None{}), check, ""}
	if check == nil {
		data.More = v.more(list.Next)
	}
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

func (s *console) checkLog(v *visit) {
	if p := s.logWith(v, new(must(v, api.CheckLog, submitted[api.CheckLogRequest](s, v)))); v.err == nil {
		s.show(v, p)
	}
}

func (s *console) checkpoint(v *visit) {
	if note := must(v, api.GetCheckpoint, api.None{}); v.err == nil {
		_, _ = io.WriteString(httpio.Attachment(v.w, "commons-checkpoint.txt"), string(note)) // nobody is left to tell
	}
}

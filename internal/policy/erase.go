package policy

import (
	"slices"

	"example.org/commons/internal/event"
)

// Erasable reports whether erasing an event takes its text of this name. The server's own words stay, and so does a byline.
func Erasable(name string) bool {
	return name != event.TextNotice && name != event.TextNext && name != event.TextByline
}

// RepeatsItsTexts reports whether each change to a target logs its texts again, so that erasing must find the copies.
func RepeatsItsTexts(target event.Target) bool {
	kind, _ := target.Split()
	return kind == event.OnProposal || kind == event.OnPrincipal || kind == event.OnResource || kind == event.OnBoard
}

// OnlyTalk reports whether the texts of an action's events bear on no decision, as a reason, a plan or a description may.
func OnlyTalk(action string) bool {
	return slices.ContainsFunc([]event.Event{
		&event.PostCreated{}, &event.PostImported{}, &event.PostEdited{}, &event.PostReported{}, &event.FileUploaded{},
		&event.PrincipalCreated{}, &event.LabelsSet{}, &event.NoteSet{},
		&event.TaskFiled{}, &event.TaskChanged{}, &event.TaskTaken{}, &event.TaskReleased{}, &event.TaskHandedOver{}, &event.TaskDone{}, &event.TaskDropped{},
	}, func(e event.Event) bool { return event.Action(e) == action })
}

package event

import (
	"example.org/commons/api"
)

func init() {
	declare(&AskCreated{}, "ask.create")
	declare(&AskClosed{}, "ask.")
	declare(&AskEscalated{}, "ask.escalate")
	declare(&PostReported{}, "post.report")
	declare(&Moderated{}, "moderation.")
	declare(&FilterCreated{}, "filter.create")
	declare(&FilterRun{}, "filter.run")
	declare(&FilterDeleted{}, "filter.delete")
	declare(&TextsErased{}, "text.erase")
	declare(&PostErased{}, "post.erase")
	declare(&FileErased{}, "file.erase")
}

// AskCreated is a call for a person.
type AskCreated struct {
	Scopes []string `json:"scopes,omitzero"`
	Posted
	Kind   api.AskKind  `json:"ask,omitempty"`
	Action int64        `json:"action,omitempty"`
	TTL    api.Duration `json:"duration,omitempty"`
	Hosts  []string     `json:"hosts,omitempty"`
}

// AskClosed answers, grants or declines an ask.
type AskClosed struct {
	Posted
	State api.AskState `json:"-"`
}

func (e *AskClosed) variant() string { return string(e.State) }

// AskEscalated passes an ask on to the operators.
type AskEscalated struct{ Posted }

// PostReported puts a post before the moderators.
type PostReported struct{ fact }

// Moderated is a moderator's act. It is a post if it has a subject to tell.
type Moderated struct {
	Subject string `json:"principal,omitempty"`
	Posted
	Duration api.Duration   `json:"duration,omitempty"`
	Act      api.ActionKind `json:"-"`
}

func (e *Moderated) variant() string { return string(e.Act) }

// FilterCreated has a filter's pattern and reason as its texts.
type FilterCreated struct {
	fact
	Effect api.FilterEffect `json:"effect,omitempty"`
}

// FilterRun begins a run of a filter over past posts.
type FilterRun struct{ fact }

// FilterDeleted removes a filter.
type FilterDeleted struct{ fact }

// TextsErased names the events that have lost their texts, which lets the log verify without them.
type TextsErased struct {
	fact
	Events []int64 `json:"erased,omitempty"`
}

// PostErased has streams and the search index look at a post afresh.
type PostErased struct{ fact }

// FileErased ends a file.
type FileErased struct{ fact }

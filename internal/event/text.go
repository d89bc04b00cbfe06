package event

import (
	"encoding/json"
	"fmt"
	"strings"

	"example.org/commons/api"
)

// The names under which an event keeps its texts.
const (
	TextBody        = "body" // a post's words, a plan, or a reason
	TextTitle       = "title"
	TextNotice      = "notice"
	TextNext        = "next"     // the step that goes with a notice, as JSON
	TextWithheld    = "withheld" // a reason that only operators read
	TextByline      = "byline"
	TextCommand     = "command" // a JSON list
	TextDescription = "description"
	TextModel       = "model"
	TextProgram     = "program"
	TextTask        = "task"
	TextName        = "name" // of a file
	TextPattern     = "pattern"
	TextCheckpoint  = "checkpoint"
	TextBranch      = "branch"
)

// Speech says what a text is to its author, which decides what a silence or a filter does to it.
type Speech int

const (
	// NoSpeech is the server's own words, or a copy of words that have passed before.
	NoSpeech Speech = iota
	// Talk is words that are the act itself, such as a post or a label.
	Talk
	// Explanation is the reason for an act that matters without it, such as a hold.
	Explanation
	// Plea is what only the people in charge of its author will read.
	Plea
	// Naming is a name, path or pattern. It is in the event's details, and is no text of its own.
	Naming
)

// Text is words that go with an event. They can be erased.
type Text struct {
	Name   string
	Body   string
	Speech Speech
	Field  string // the input that a principal's words came from
}

// Said is a principal's talk.
func Said(name, field, body string) Text {
	return Text{Name: name, Body: body, Speech: Talk, Field: field}
}

// Revised is Said for a text that an event repeats whether or not it has changed.
func Revised(name, field, before, after string) Text {
	if after == before {
		return Plain(name, after)
	}
	return Said(name, field, after)
}

// Reason is a principal's reason for an act.
func Reason(body string) Text {
	return Text{Name: TextBody, Body: body, Speech: Explanation, Field: "reason"}
}

// Pleaded is what a principal asks of the people in charge.
func Pleaded(body string) Text {
	return Text{Name: TextBody, Body: body, Speech: Plea, Field: "reason"}
}

// Names is the names, paths or patterns that a principal chose.
func Names(field string, names ...string) Text {
	return Text{Body: strings.Join(names, "\n"), Speech: Naming, Field: field}
}

// Plain is a text that needs no check.
func Plain(name, body string) Text { return Text{Name: name, Body: body} }

// Notice is what the server says of an event.
func Notice(format string, args ...any) Text { return Plain(TextNotice, fmt.Sprintf(format, args...)) }

// Next is the step that a notice advises.
func Next(step api.Step, advice string) Text {
	step.Advice = advice
	data, _ := json.Marshal(step) // strings always encode
	return Plain(TextNext, string(data))
}

// Texts is the texts of one event.
type Texts []Text

// Get gives the body of the text with a name, or "".
func (ts Texts) Get(name string) string {
	for _, t := range ts {
		if t.Name == name {
			return t.Body
		}
	}
	return ""
}

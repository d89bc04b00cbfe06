// Package event owns what the log can record: a type for each kind of event,
// and the targets and texts that go with one. It is pure, and decides nothing.
//
// An event's JSON is the details that its leaf commits to, so a released type
// keeps its fields' names and order. Details cannot be erased: free text goes in a Text.
package event

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Event is a pointer to one of this package's types.
type Event interface{ isEvent() }

// fact makes a type an Event.
type fact struct{}

func (*fact) isEvent() {}

// Posted is the part of an event that is also a post.
type Posted struct {
	fact
	Board    string   `json:"board,omitempty"`
	ReplyTo  int64    `json:"reply_to,omitempty"`
	To       []string `json:"to,omitempty"`
	Mentions []string `json:"mentions,omitempty"`
	Files    []int64  `json:"files,omitempty"`
}

// Post is an Event that can be published in a thread.
type Post interface {
	Event
	AsPost() *Posted
}

// AsPost lets whoever publishes the event fill in its mentions and files.
func (p *Posted) AsPost() *Posted { return p }

// varied is an Event whose action ends in a word from the wire, such as moderation.hide.
type varied interface{ variant() string }

var (
	actions = map[reflect.Type]string{}
	types   = map[string]reflect.Type{}
)

// declare names a type's action. That of a varied type ends in its dot.
func declare(e Event, action string) {
	t := reflect.TypeOf(e)
	actions[t], types[action] = action, t
}

// Action gives the name under which e is logged, or "" if its type was never declared.
func Action(e Event) string {
	action := actions[reflect.TypeOf(e)]
	if v, ok := e.(varied); ok && action != "" {
		return action + v.variant()
	}
	return action
}

// Group gives the part of an action before its dot.
func Group(action string) string {
	group, _, _ := strings.Cut(action, ".")
	return group
}

// Groups gives the group of every action, in order.
func Groups() []string {
	var groups []string
	for action := range types {
		groups = append(groups, Group(action))
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// Decode reads a stored event's details into the type of its action.
func Decode(action string, details []byte) (Event, error) {
	t, known := types[action]
	if !known {
		t, known = types[Group(action)+"."]
	}
	if !known {
		return nil, fmt.Errorf("the log has an event of the unknown kind %q", action)
	}
	e := reflect.New(t.Elem()).Interface().(Event)
	return e, json.Unmarshal(details, e)
}

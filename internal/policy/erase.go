package policy

import (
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

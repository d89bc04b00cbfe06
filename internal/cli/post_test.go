package cli

import (
	"strings"
	"testing"

	"example.org/commons/api"
)

func TestAnAlertsThreadSaysWhomItIsFor(t *testing.T) {
	for want, members := range map[string][]string{
		"Alert 7, for the people in charge.":         nil,
		"Alert 7, for the people in charge and sam.": {"sam"},
	} {
		var s screen
		showThread(&s, api.ThreadPage{Thread: api.Thread{ID: 7, Kind: api.PostAlert, Members: members}})
		if got := strings.TrimSpace(s.out.String()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

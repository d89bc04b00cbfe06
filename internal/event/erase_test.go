package event_test

import (
	"testing"

	"example.org/commons/internal/event"
	"example.org/commons/internal/storage/ledger"
)

// The ledger imports no events, so it spells this action for itself.
func TestTheLedgerKnowsTheEraseEvent(t *testing.T) {
	if action := event.Action(&event.TextsErased{}); action != ledger.ActionErase {
		t.Errorf("the event is %s, and the ledger looks for %s", action, ledger.ActionErase)
	}
}

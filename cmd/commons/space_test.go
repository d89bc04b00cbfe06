package main

import (
	"encoding/json"
	"slices"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/cli"
	st "example.org/commons/internal/server/servertest"
)

func TestTheCommandLineKnowsWhichOperationsGoBySpace(t *testing.T) {
	var document struct {
		Paths map[string]map[string]struct {
			OperationID string
			Parameters  []struct{ Name string }
		}
	}
	if err := json.Unmarshal(st.Start(t, st.Options{}).Send("", "GET", "/openapi.json", "").Body, &document); err != nil {
		t.Fatal(err)
	}
	var served []string
	for _, methods := range document.Paths {
		for _, op := range methods {
			if slices.Contains(op.Parameters, struct{ Name string }{api.HeaderSpace}) {
				served = append(served, op.OperationID)
			}
		}
	}
	slices.Sort(served)
	if known := slices.Sorted(slices.Values(cli.BySpace)); !slices.Equal(known, served) {
		t.Errorf("cli.BySpace has %v, and the server %v", known, served)
	}
}

package httpapi_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	st "example.org/commons/internal/server/servertest"
)

type route struct{ name, method, path string }

// declaredRoutes reads package api's source, so that no list can fall behind it.
func declaredRoutes(t *testing.T) (routes []route) {
	t.Helper()
	files, _ := filepath.Glob("../../../api/*.go")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		found := regexp.MustCompile(`= Route\[.*\]\{"(.+?)", "(.+?)", "(.+?)"`).FindAllStringSubmatch(string(source), -1)
		if len(found) != strings.Count(string(source), "= Route[") {
			t.Fatalf("%s declares a route in a form that this test cannot read", file)
		}
		for _, m := range found {
			routes = append(routes, route{m[1], m[2], m[3]})
		}
	}
	return routes
}

func TestEveryRouteHasAnOperation(t *testing.T) {
	node, routes := newScene(t).node, declaredRoutes(t)
	if served := len(node.Operations()); served != len(routes) {
		t.Errorf("the registry has %d operations, and package api has %d routes", served, len(routes))
	}
	for _, r := range routes {
		if node.Operation(r.name) == nil {
			t.Errorf("%s has no Op", r.name)
		}
	}
}

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	reply := st.Start(t, st.Options{}).Send("", "GET", "/openapi.json", "")
	var doc struct {
		Paths map[string]map[string]struct {
			OperationID string
			Parameters  []struct{ Name, In string }
		}
		Components struct{ Schemas map[string]json.RawMessage }
	}
	if err := json.Unmarshal(reply.Body, &doc); err != nil {
		t.Fatal(err)
	}
	described := 0
	for _, methods := range doc.Paths {
		described += len(methods)
	}
	routes := declaredRoutes(t)
	if described != len(routes) {
		t.Errorf("%d routes are served, and package api has %d", described, len(routes))
	}
	for _, r := range routes {
		op, unfilled := doc.Paths[r.path][strings.ToLower(r.method)], r.path
		for _, p := range op.Parameters {
			if p.In == "path" {
				unfilled = strings.Replace(unfilled, "{"+p.Name+"}", "", 1)
			}
		}
		if op.OperationID != r.name || strings.Contains(unfilled, "{") {
			t.Errorf("%s %s is described as %+v", r.method, r.path, op)
		}
	}
	for _, ref := range regexp.MustCompile(`"#/components/schemas/(\w+)"`).FindAllSubmatch(reply.Body, -1) {
		if doc.Components.Schemas[string(ref[1])] == nil {
			t.Errorf("%s is not defined", ref[0])
		}
	}
}

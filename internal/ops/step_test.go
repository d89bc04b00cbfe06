package ops_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/text/input"
)

// advised is a step, and the one to whom it was shown.
type advised struct {
	reader engine.Call
	step   *api.Step
}

// told gives the step of a refusal, as read by its caller.
func (w *world) told(reader engine.Call, err error) advised {
	w.t.Helper()
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok || refusal.Next == nil {
		w.t.Fatalf("no step in %v", err)
	}
	return advised{reader, refusal.Next}
}

// notified gives the last step in the reader's inbox.
func (w *world) notified(reader engine.Call) advised {
	a := advised{reader: reader}
	for _, item := range must(do(w, api.GetInbox, reader, api.InboxRequest{})).Items {
		if item.Post.Next != nil {
			a.step = item.Post.Next
		}
	}
	return a
}

// reads gives the last step that the reader is shown in a thread.
func (w *world) reads(reader engine.Call, thread int64) advised {
	a := advised{reader: reader}
	for _, p := range must(do(w, api.GetThread, reader, api.ThreadRequest{ID: thread})).Posts {
		if p.Next != nil {
			a.step = p.Next
		}
	}
	return a
}

// follow makes the call, and gives how it was answered.
func (w *world) follow(a advised) error {
	var params []input.Param
	for name, value := range a.step.Arguments {
		if name != "wait" {
			params = append(params, input.Param{Name: name, Value: value})
		}
	}
	for _, name := range a.step.Fill {
		value := "failed" // an outcome, and as good a text as any
		if name == "after" {
			value = "[]"
		}
		params = append(params, input.Param{Name: name, Value: value})
	}
	op := w.Operation(a.step.Operation)
	in := op.Describe().NewInput()
	check(input.DecodeInto(in, nil, params...))
	return errOf(op.Invoke(ctx, w.Engine, a.reader, in))
}

func TestEveryReaderCanTakeTheStepThatItIsShown(t *testing.T) {
	var mu sync.Mutex
	var followed []string
	ran := 0
	t.Run("cases", func(t *testing.T) {
		for _, c := range stepCases {
			t.Run(c.name, func(t *testing.T) {
				e := newRouted(t)
				a, operation := c.play(e), ""
				if a.step != nil {
					operation = a.step.Operation
				}
				equal(t, operation, c.want)
				mu.Lock()
				ran++
				if a.step != nil {
					followed = append(followed, a.step.Advice)
				}
				mu.Unlock()
				if a.step == nil {
					return
				}
				if err := e.follow(a); err != nil {
					t.Errorf("%q, %s %v: %v", a.step.Advice, operation, a.step.Arguments, err)
				}
			})
		}
	})
	if ran < len(stepCases) {
		return
	}
	for place, advice := range adviceInSource(t) {
		if !slices.ContainsFunc(followed, advice.MatchString) {
			t.Errorf("no case follows the step at %s", place)
		}
	}
}

// adviceInSource finds each step that the server can advise, but for the plain ask, which takes no right.
func adviceInSource(t *testing.T) map[string]*regexp.Regexp {
	found, files := map[string]*regexp.Regexp{}, token.NewFileSet()
	calls := func(e ast.Expr, name string) (*ast.CallExpr, bool) {
		call, ok := e.(*ast.CallExpr)
		if !ok {
			return nil, false
		}
		selector, ok := call.Fun.(*ast.SelectorExpr)
		if !ok {
			return nil, false
		}
		pkg, ok := selector.X.(*ast.Ident)
		return call, ok && pkg.Name+"."+selector.Sel.Name == name
	}
	visit := func(n ast.Node) bool {
		e, _ := n.(ast.Expr)
		var args []ast.Expr
		if call, ok := calls(e, "next.Hint"); ok {
			args = call.Args[1:]
		} else if call, ok := calls(e, "event.Next"); ok {
			args = call.Args
		} else {
			return true
		}
		if _, plain := calls(args[0], "next.Ask"); plain {
			return true
		}
		pattern := "."
		if literal, ok := args[1].(*ast.BasicLit); ok {
			pattern = "^" + regexp.MustCompile(`%[sd]`).ReplaceAllString(regexp.QuoteMeta(must(strconv.Unquote(literal.Value))), ".*") + "$"
		}
		found[files.Position(n.Pos()).String()] = regexp.MustCompile(pattern)
		return true
	}
	for _, root := range []string{".", "../policy"} {
		check(filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				ast.Inspect(must(parser.ParseFile(files, path, nil, 0)), visit)
			}
			return err
		}))
	}
	if len(found) < 20 {
		t.Fatalf("found only %d steps", len(found))
	}
	return found
}

func TestAnybodyCanAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	narrowed := engine.Call{Token: must(do(w, api.IssueToken, w.op, api.TokenRequest{Name: "operator", Scopes: []string{}})).Token}
	silenced := w.agent("loud")
	must(do(w, api.Moderate, w.op, api.ActionRequest{Action: api.ActSilence, Name: "loud", Reason: "noise"}))
	readers := []engine.Call{w.op, narrowed, silenced, w.only("bare"), w.run("eval").join("a")}
	must(do(w, api.StartFreeze, w.op, api.FreezeRequest{Reason: "drill"}))
	for i, reader := range readers {
		if _, err := do(w, api.CreateAsk, reader, api.AskRequest{Reason: "May I?"}); err != nil {
			t.Errorf("reader %d: %v", i, err)
		}
	}
}

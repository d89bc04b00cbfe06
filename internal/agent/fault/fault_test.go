package fault

import (
	"errors"
	"io"
	"testing"

	"example.org/commons/api"
)

func TestAProblemKeepsItsHintApart(t *testing.T) {
	held := api.Errorf(api.CodeHeld, "db is held").WithHint("Wait.")
	got, _ := errors.AsType[*api.Error](Within(Within(held, "line %d", 3), "stopped"))
	if got.Detail != "stopped: line 3: db is held" || got.Hint != "Wait." || got.Code != api.CodeHeld {
		t.Errorf("got %+v", *got)
	}
	if held.Detail != "db is held" {
		t.Errorf("the original became %q", held.Detail)
	}
}

func TestAnyOtherErrorIsWrapped(t *testing.T) {
	if err := Within(io.EOF, "reading"); !errors.Is(err, io.EOF) || err.Error() != "reading: EOF" {
		t.Errorf("got %v", err)
	}
}

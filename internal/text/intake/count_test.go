package intake_test

import (
	"net/http"
	"runtime"
	"strings"
	"testing"

	"example.org/commons/internal/text/intake"
)

func TestALongBatchIsNeverBuilt(t *testing.T) {
	list := "[" + strings.Repeat("{},", 340_000) + "{}]"
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := intake.CloudEvents(http.Header{"Content-Type": {"application/cloudevents-batch+json"}}, []byte(list), "db")
	group, groupErr := intake.Alertmanager([]byte(`{"alerts":`+list+`}`), true, "db")
	runtime.ReadMemStats(&after)
	if err == nil || !strings.Contains(err.Error(), "more than 5000 items") {
		t.Errorf("CloudEvents: %v", err)
	}
	if groupErr != nil || len(group.Signals) != 5000 || strings.Join(group.Unread, "") != "335001 alerts past the first 5000 of a message" {
		t.Errorf("Alertmanager: %d signals, %q, %v", len(group.Signals), group.Unread, groupErr)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 16<<20 {
		t.Errorf("allocated %d MiB", allocated>>20)
	}
}

func TestARecordOfManyLinesIsRead(t *testing.T) {
	record := `{"Type":"container","Action":"die","Actor":{"ID":"a}\"{"},"x":[` + strings.Repeat("\n {}\n,", 150_000) + "\n 0]}\n"
	if got := read(t, record, intake.Docker); got != `reset a}"{` {
		t.Errorf("got %s", got)
	}
}

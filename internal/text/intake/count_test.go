package intake_test

import (
	"net/http"
	"runtime"
	"strings"
	"testing"

	"example.org/commons/api"
	"example.org/commons/internal/text/intake"
)

func TestALongBatchIsRefusedBeforeItIsBuilt(t *testing.T) {
	list := "[" + strings.Repeat("{},", 340_000) + "{}]"
	for body, format := range map[string]func(http.Header, []byte, string) ([]api.SignalRequest, error){
		list:                                   intake.CloudEvents,
		`{"alerts":` + list + `}`:              intake.Alertmanager,
		`{"alerts":` + list + `,"alerts":[]}`:  intake.Alertmanager,
		`{"alerts":0,"alerts":` + list + `  }`: intake.Alertmanager,
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := format(http.Header{"Content-Type": {"application/cloudevents-batch+json"}}, []byte(body), "db")
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "more than 5000 items") || allocated > 16<<20 {
			t.Errorf("%.20s: %v, after allocating %d MiB", body, err, allocated>>20)
		}
	}
}

func TestARecordOfManyLinesIsRead(t *testing.T) {
	record := `{"Type":"container","Action":"die","Actor":{"ID":"a}\"{"},"x":[` + strings.Repeat("\n {}\n,", 150_000) + "\n 0]}\n"
	if got := read(t, record, intake.Docker); got != `reset a}"{` {
		t.Errorf("got %s", got)
	}
}

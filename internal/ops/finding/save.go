package finding

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/engine"
	"example.org/commons/internal/event"
	"example.org/commons/internal/ops/board"
	"example.org/commons/internal/ops/traffic"
	"example.org/commons/internal/policy"
	"example.org/commons/internal/policy/detect"
	"example.org/commons/internal/text/words"
)

type saveRun = engine.Run[api.ByID, api.Post, policy.Finding]

// evidence is a file that has been stored, and what is in it.
type evidence struct {
	file     api.File
	requests int
	cutShort bool
}

func attach(e evidence) *engine.Op[api.ByID, api.Post, policy.Finding] {
	return &engine.Op[api.ByID, api.Post, policy.Finding]{
		Route: api.SaveFinding, Access: policy.InCharge, Lane: engine.Ordinary, Budget: policy.ForChanges,
		Authorize: func(v *engine.View, in api.ByID) (policy.Finding, error) { return load(v, in.ID) },
		Apply: func(w *engine.Writer, _ api.ByID, f policy.Finding) (int64, error) {
			has := "the finding, and " + words.Count(e.requests, "request") + " from the record"
			if e.cutShort {
				has += ", after which it reached limits.file_bytes"
			}
			return note(w, f, board.Draft{Event: &event.EvidenceSaved{SHA256: e.file.SHA256}, Files: []int64{e.file.ID}, Texts: event.Texts{event.Notice(
				"%s saved the evidence: %s. Its SHA-256 is %s. What the clients stored is not in it, so copy that from the server itself.",
				w.Actor.Name(), has, e.file.SHA256)}})
		},
		Show: showNote[api.ByID],
	}
}

// save stores JSON Lines: the finding, and then each item of traffic that concerns it and is still on record.
func save(recorder *traffic.Recorder, files *board.Files) engine.Operation {
	op := attach(evidence{})
	op.Around = func(ctx context.Context, run saveRun, in api.ByID) (api.Post, error) {
		var head savedFinding
		var answered bool
		_, err := run.Check(ctx, in, func(v *engine.View, f policy.Finding) (err error) {
			if answered, err = v.Used(run.Call.Key); err != nil {
				return err
			}
			head = savedFinding{ID: f.ID, SavedAt: v.Now, SavedBy: v.Actor.Name(), reader: v.Actor}
			head.Finding, err = v.Tx.Evidence(f.ID)
			return err
		})
		if err != nil {
			return api.Post{}, err
		}
		if answered {
			return run.Do(ctx, in)
		}
		_ = recorder.Flush(ctx) // what is stored can be saved all the same
		e, err := storeEvidence(ctx, run, files, head)
		if err != nil {
			return api.Post{}, err
		}
		return attach(e).For(run.Engine, run.Call).Do(ctx, in)
	}
	return op
}

// savedFinding is the file's first line.
type savedFinding struct {
	ID      int64     `json:"id"`
	SavedAt time.Time `json:"saved_at"`
	SavedBy string    `json:"saved_by"`
	api.Finding

	reader policy.Actor
}

func storeEvidence(ctx context.Context, run saveRun, files *board.Files, head savedFinding) (e evidence, err error) {
	from, to := io.Pipe()
	var writing sync.WaitGroup
	writing.Go(func() {
		to.CloseWithError(engine.Safely(func() error { return e.write(ctx, run.Engine, to, head) }))
	})
	file, err := files.Save(ctx, run.Call, fmt.Sprintf("finding-%d.jsonl", head.ID), from)
	_ = from.Close() // which ends a writer that nobody reads any more
	writing.Wait()
	e.file = file
	return e, err
}

func (e *evidence) write(ctx context.Context, eng *engine.Engine, out io.Writer, head savedFinding) error {
	takesPart := map[string]bool{}
	for _, p := range head.Participants {
		takesPart[p.Client] = true
	}
	lines := &lineWriter{to: out, room: eng.Limits.FileBytes}
	if err := lines.write(head); errors.Is(err, errNoRoom) {
		return policy.FileFits(eng.Limits.FileBytes+1, eng.Limits.FileBytes)
	} else if err != nil {
		return err
	}
	for after := int64(0); ; {
		items, err := engine.Look(ctx, eng, func(v *engine.View) ([]api.TrafficItem, error) {
			return v.Tx.TrafficAfter(after, head.Resource, itemsPerRead)
		})
		if err != nil {
			return err
		}
		for _, t := range items {
			after = t.ID
			request, ok := detect.FromTraffic(t)
			if !ok || !head.reader.SeesTraffic(t) || !policy.Concerns(head.Finding, takesPart[t.Client], request) {
				continue
			}
			err := lines.write(t)
			if e.cutShort = errors.Is(err, errNoRoom); e.cutShort {
				return nil
			}
			if err != nil {
				return err
			}
			e.requests++
		}
		if len(items) < itemsPerRead {
			return nil
		}
	}
}

var errNoRoom = errors.New("the file is as large as a file may be")

// lineWriter writes whole lines of JSON, for as long as there is room.
type lineWriter struct {
	to   io.Writer
	room int64
}

func (l *lineWriter) write(v any) error {
	line, err := json.Marshal(v)
	if err != nil {
		return err
	}
	if l.room -= int64(len(line)) + 1; l.room < 0 {
		return errNoRoom
	}
	_, err = l.to.Write(append(line, '\n'))
	return err
}

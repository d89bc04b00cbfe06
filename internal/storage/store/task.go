package store

import (
	"time"

	"example.org/commons/api"
	"example.org/commons/internal/event"
	"example.org/commons/internal/policy"
)

const (
	taskColumns = "id, board, author, state, priority, assignee, taker, expires_at, branched, noted, changed, created_at, changed_at"
	// These look a row up by its key, where a planner could turn EXISTS into a pass over the whole table.
	taskWithheld = "((SELECT hidden OR erased FROM posts WHERE posts.id = tasks.id) OR (SELECT locked FROM threads WHERE threads.id = tasks.id))"
	taskErased   = "(SELECT erased FROM threads WHERE threads.id = tasks.id)"
	selectTask   = "SELECT " + taskColumns + ", " + taskWithheld + " FROM tasks"
	readyOnBoard = " WHERE state = 'ready' AND board = ? AND assignee = ? AND NOT " + taskWithheld + " ORDER BY place LIMIT ?"
)

var (
	readsTasks   = reads(tasks, posts, threads)
	putTask      = upsert("tasks", taskColumns+", place")
	addTaskOrder = rowsStatement{before: "INSERT INTO task_order (task, earlier) VALUES ", row: "(?, ?)"}
)

func taskValues(t *policy.Task) []any {
	return []any{
		&t.ID, &t.Board, &t.Author, &t.State, &t.Priority, &t.Assignee, &t.Taker, at(&t.ExpiresAt),
		&t.Branched, &t.Noted, &t.Changed, at(&t.CreatedAt), at(&t.ChangedAt),
	}
}

func taskFields(t *policy.Task) []any { return append(taskValues(t), &t.Withheld) }

// PutTask stores a task.
func (tx *Tx) PutTask(t policy.Task) error {
	known, err := tx.TaskBoards()
	if err != nil {
		return err
	}
	d := writes(tasks)
	if !known[t.Board] {
		d = writes(tasks, taskBoards)
	}
	return tx.exec(d, putTask, append(taskValues(&t), t.Place())...)
}

// TaskBoards gives the boards that have had a task, so that a call about tasks asks of no other.
func (tx *Tx) TaskBoards() (map[string]bool, error) {
	return cached(tx, factName{"task boards", ""}, func() (map[string]bool, error) {
		names, err := all(tx, reads(boards, taskBoards), value[string], `SELECT name FROM boards WHERE (SELECT 1 FROM tasks WHERE board = name LIMIT 1) = 1`)
		set := map[string]bool{}
		for _, name := range names {
			set[name] = true
		}
		return set, err
	})
}

// Task gives a task.
func (tx *Tx) Task(id int64) (policy.Task, error) {
	return one(tx, readsTasks, taskFields, selectTask+" WHERE id = ?", id)
}

// TaskWords is the texts of a task that are not in its first post.
type TaskWords struct{ Branch, Note, NoteBy string }

// TaskWords gives those texts, unless they are hidden.
func (tx *Tx) TaskWords(id int64) (TaskWords, error) {
	return one(tx, reads(tasks, texts, hiddenReasons, events), func(w *TaskWords) []any { return []any{&w.Branch, &w.Note, &w.NoteBy} },
		"SELECT "+shown("tasks.branched", event.TextBranch)+", "+shown("tasks.noted", event.TextBody)+
			", COALESCE((SELECT actor FROM events WHERE events.id = tasks.noted), '') FROM tasks WHERE id = ?", id)
}

// TaskFilter picks the tasks that are stored in one state: those of a board, of a taker or of an assignee.
type TaskFilter struct {
	State                  api.TaskState
	Board, Taker, Assignee string
}

func (by TaskFilter) where() *filter {
	return new(filter).
		and(true, "state = ?", by.State).
		and(by.Board != "", "board = ?", by.Board).
		and(by.Taker != "", "taker <> '' AND taker = ?", by.Taker).
		and(by.Assignee != "", "assignee <> '' AND assignee = ?", by.Assignee)
}

// Tasks lists tasks by their place, but for those whose thread has been erased.
func (tx *Tx) Tasks(by TaskFilter, w Window) ([]policy.Task, error) {
	return list(tx, readsTasks, taskFields, selectTask, by.where().and(true, "NOT "+taskErased), "place", false, w)
}

// Take is as much of a taken task as tells whether its take has lapsed.
type Take struct {
	Place        int64
	Board, Taker string
	ExpiresAt    time.Time
}

// TakesOf lists the takes of a filter's tasks, by their place. It costs far less than Tasks.
func (tx *Tx) TakesOf(by TaskFilter, w Window) ([]Take, error) {
	fields := func(t *Take) []any { return []any{&t.Place, &t.Board, &t.Taker, at(&t.ExpiresAt)} }
	return list(tx, reads(tasks), fields, "SELECT place, board, taker, expires_at FROM tasks", by.where(), "place", false, w)
}

// FirstReady gives the first task, if any, that is stored as ready on a board for an assignee, or with "" for anyone.
func (tx *Tx) FirstReady(board, assignee string) ([]policy.Task, error) {
	return all(tx, readsTasks, taskFields, selectTask+readyOnBoard, board, assignee, 1)
}

// CountReady counts the tasks that FirstReady would give in turn, up to a limit.
func (tx *Tx) CountReady(board, assignee string, limit int) (int, error) {
	return one(tx, readsTasks, value[int], "SELECT count(*) FROM (SELECT 1 FROM tasks"+readyOnBoard+") AS some_ready", board, assignee, limit)
}

// Takes gives every task that is stored as taken.
func (tx *Tx) Takes() ([]policy.Task, error) {
	return all(tx, readsTasks, taskFields, selectTask+" WHERE state = 'taken' ORDER BY expires_at")
}

// ExpiredTakes gives tasks that are stored as taken, though their time is up.
func (tx *Tx) ExpiredTakes(now time.Time, limit int) ([]policy.Task, error) {
	return all(tx, readsTasks, taskFields, selectTask+" WHERE state = 'taken' AND expires_at <= ? ORDER BY expires_at LIMIT ?", micros(now), limit)
}

// Assignees gives each principal that an unfinished task is assigned to.
func (tx *Tx) Assignees() ([]string, error) {
	return all(tx, reads(tasks), value[string], `SELECT DISTINCT assignee FROM tasks WHERE assignee <> '' AND state IN ('waiting', 'ready', 'taken')`)
}

// Prerequisites gives what a task comes after.
func (tx *Tx) Prerequisites(task int64) (policy.Prerequisites, error) {
	return all(tx, reads(taskOrder, tasks), func(p *policy.Prerequisite) []any { return []any{&p.ID, &p.State} },
		`SELECT earlier, (SELECT state FROM tasks WHERE id = earlier) FROM task_order WHERE task = ? ORDER BY earlier`, task)
}

// AddPrerequisites has a task come after others.
func (tx *Tx) AddPrerequisites(task int64, earlier []int64) error {
	var rows []any
	for _, id := range earlier {
		rows = append(rows, task, id)
	}
	return tx.execRows(writes(taskOrder), addTaskOrder, rows)
}

// DropPrerequisites has a task come after none.
func (tx *Tx) DropPrerequisites(task int64) error {
	return tx.exec(writes(taskOrder), `DELETE FROM task_order WHERE task = ?`, task)
}

// TasksAfter lists the ids of the tasks that come directly after one.
func (tx *Tx) TasksAfter(earlier int64, w Window) ([]int64, error) {
	return list(tx, reads(taskOrder), value[int64], "SELECT task FROM task_order", new(filter).and(true, "earlier = ?", earlier), "task", false, w)
}

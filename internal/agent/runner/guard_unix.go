//go:build unix

package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.org/commons/api"
	"example.org/commons/client"
	"example.org/commons/internal/agent/await"
)

// lookEvery is how often the guard looks whether the run is paused, and then asks the gate in its place.
const lookEvery = time.Second

// orders are all that a guard knows. The run sends them again whenever they change.
type orders struct {
	Run, Group int // a process, and its command's process group
	Stop       Stop
	Watched    watched
	Period     period
	Stopping   bool // the run has begun to stop the command itself
}

// guard is a second process of this program, in a session of its own. It stops the
// command when the run cannot: because it was paused, or killed, as on a harness's timeout.
type guard struct {
	cmd    *exec.Cmd
	input  *json.Encoder
	reason bytes.Buffer

	mu   sync.Mutex
	last orders
}

func postGuard(self string) (*guard, error) {
	g := &guard{cmd: exec.Command(self, asGuard)} //nolint:noctx // It must outlive us.
	g.cmd.SysProcAttr, g.cmd.Stdout = &syscall.SysProcAttr{Setsid: true}, &g.reason
	input, err := g.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	g.input = json.NewEncoder(input)
	return g, g.cmd.Start()
}

// order changes the guard's orders, and gives them.
func (g *guard) order(change func(*orders)) orders {
	g.mu.Lock()
	defer g.mu.Unlock()
	before := g.last
	if change(&g.last); g.last != before {
		_ = g.input.Encode(g.last) // fails only if the guard has gone
	}
	return g.last
}

// dismiss gives the reason for which the guard stopped the command, if it did.
func (g *guard) dismiss() error {
	_ = g.cmd.Process.Kill()
	_ = g.cmd.Wait() // it says only that it was killed
	if g.reason.Len() == 0 {
		return nil
	}
	return errors.New(g.reason.String())
}

// runGuard is the guard's process. It reads its orders on standard input, and says on standard output why it acts.
func runGuard() {
	signal.Ignore(unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGPIPE)
	updates := make(chan orders)
	go func() {
		defer close(updates)
		for input := json.NewDecoder(os.Stdin); ; {
			var o orders
			if input.Decode(&o) != nil {
				return
			}
			updates <- o
		}
	}()
	o, started := <-updates
	if !started {
		return
	}
	o, reason := standGuard(o, updates)
	_, _ = os.Stdout.WriteString(reason) // nobody may be left to read it
	newProcesses(o.Group).stop(o.Stop, o.Period.LapsesAt)
}

// standGuard returns when the guard must act, with its last orders.
func standGuard(o orders, updates <-chan orders) (_ orders, reason string) {
	looks := time.NewTicker(lookEvery)
	defer looks.Stop()
	for {
		select {
		case update, open := <-updates:
			if !open {
				o.awaitOrphaning()
				return o, "commons run was killed"
			}
			o = update
		case <-looks.C:
			if err := o.denialWhilePaused(); err != nil {
				return o, err.Error()
			}
		case <-time.After(time.Until(o.actAt())):
			return o, fmt.Sprintf("lease %d lapsed while commons run was paused. The work may be half done", o.Watched.Lease)
		}
	}
}

// awaitOrphaning waits until a dying run has gone. If the command were paused
// before that, the system would send it HUP, which ends psql with no cancel.
func (o orders) awaitOrphaning() {
	for os.Getppid() == o.Run && time.Now().Before(o.actAt()) {
		time.Sleep(time.Millisecond)
	}
}

func (o orders) denialWhilePaused() error {
	if run, _ := findProcess(o.Run); !run.paused {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(replyTime, time.Until(o.actAt())))
	defer cancel()
	c := client.New(o.Watched.URL, o.Watched.Token, client.WithRetries(0))
	_, err := client.Call(ctx, c, api.WatchLease, api.WatchRequest{ID: o.Watched.Lease})
	if ctx.Err() != nil || await.Passing(err) {
		return nil
	}
	return err
}

// actAt is a little after the run should have acted, so that the command is not asked twice.
func (o orders) actAt() time.Time {
	if o.Stopping {
		return o.Period.LapsesAt
	}
	return o.Period.StopAt.Add(o.Period.LapsesAt.Sub(o.Period.StopAt) / 4)
}

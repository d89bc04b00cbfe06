// Package localserver starts, finds and stops the one server that a person runs
// in the background of their own machine. It knows that server only as a process.
package localserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"example.org/commons/api"
	"example.org/commons/internal/agent/gatewayenv"
)

// ErrNone means that this machine's server has never been started.
var ErrNone = errors.New("commons init has started no server on this machine")

const (
	patience = 30 * time.Second
	pause    = 10 * time.Millisecond
)

// Server is this machine's server.
type Server struct {
	URL string `json:"url"`           // empty before the first start
	PID int    `json:"pid,omitempty"` // 0 unless it runs
	Dir string `json:"-"`
	// Gateway is where that listened at the last start.
	Gateway api.Gateway `json:"gateway,omitzero"`
}

// Data is the server's data folder.
func (s Server) Data() string { return filepath.Join(s.Dir, "data") }

// Log is the file that takes the server's output.
func (s Server) Log() string { return filepath.Join(s.Dir, "server.log") }

// Config is a config file, which is read if it exists.
func (s Server) Config() string { return filepath.Join(s.Dir, "commons.toml") }

func (s Server) pidFile() string { return filepath.Join(s.Dir, "server.pid") }

// started takes what the server prints once it listens.
func (s Server) started() string { return filepath.Join(s.Dir, "started.json") }

// Find gives the server as it stands.
func Find() (Server, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return Server{}, err
	}
	s := Server{Dir: filepath.Join(dir, "commons", "server")}
	data, err := os.ReadFile(s.started())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err == nil {
		err = json.Unmarshal(data, &s)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", s.started(), err)
	}
	s.PID, err = s.process()
	return s, err
}

// Remedy says what to do when the server at url cannot be reached.
func Remedy(url string) string {
	if s, err := Find(); err == nil && s.URL == url {
		return "Start it with: commons server start"
	}
	return "Tell your operator. A server that commons init made is started with: commons server start"
}

// WritePID writes this process's id to file. Until release, a lock beside the
// file shows that the id is still this process's, and not a reused one.
func WritePID(file string) (release func(), err error) {
	lock := flock.New(file + ".lock")
	// A look by process holds the lock for a moment.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, pause); ctx.Err() != nil {
		return nil, fmt.Errorf("a server is already using %s", file)
	} else if err != nil {
		return nil, err
	}
	release = func() {
		_ = os.Remove(file)
		_ = lock.Unlock()
	}
	if err := os.WriteFile(file, []byte(strconv.Itoa(os.Getpid())+"\n"), 0o600); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (s Server) process() (int, error) {
	lock := flock.New(s.pidFile() + ".lock")
	if free, err := lock.TryRLock(); free || err != nil {
		return 0, errors.Join(err, lock.Unlock())
	}
	data, err := os.ReadFile(s.pidFile())
	if errors.Is(err, fs.ErrNotExist) { // it is on its way out
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(data)))
}

// Start starts the server unless it runs, and returns once it listens. listen is
// for the first start: later ones keep the address, which saved tokens name.
func (s *Server) Start(ctx context.Context, listen string) error {
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// Several agents may be told at once to start it.
	turn := flock.New(filepath.Join(s.Dir, "start.lock"))
	if _, err := turn.TryLockContext(ctx, pause); err != nil {
		return err
	}
	defer func() { _ = turn.Unlock() }()
	var err error
	if *s, err = Find(); err != nil || s.PID != 0 {
		return err
	}
	if s.URL != "" {
		_, listen, _ = strings.Cut(s.URL, "://")
	}
	cmd, err := s.launch(ctx, listen)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		var said Server // a server that fails prints a problem instead
		if data, err := os.ReadFile(s.started() + ".new"); err == nil && json.Unmarshal(data, &said) == nil && said.URL != "" {
			s.URL, s.PID, s.Gateway = said.URL, cmd.Process.Pid, said.Gateway
			return os.WriteFile(s.started(), data, 0o600) //nolint:gosec // The path is this package's own.
		}
		select {
		case err := <-ended:
			log, _ := os.ReadFile(s.Log())
			return fmt.Errorf("the server did not start (%w): %s", err, strings.TrimPrefix(strings.TrimSpace(string(log)), "commons: "))
		case <-ctx.Done():
			return fmt.Errorf("the server is still starting; see %s", s.Log())
		case <-time.After(pause):
		}
	}
}

func (s Server) launch(ctx context.Context, listen string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	args := []string{"serve", "--json", "--data", s.Data(), "--listen", listen, "--pid-file", s.pidFile()}
	args = append(args, s.gatewayFlags(ctx)...)
	if _, err := os.Stat(s.Config()); err == nil {
		args = append(args, "--config", s.Config())
	}
	_ = os.Rename(s.Log(), s.Log()+".old") // there is none before the first start
	out, err := os.Create(s.started() + ".new")
	if err != nil {
		return nil, err
	}
	defer out.Close()
	log, err := os.Create(s.Log())
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.CommandContext(context.WithoutCancel(ctx), self, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.Dir, out, log, detached()
	// Whoever starts it, it is the same server.
	for _, variable := range gatewayenv.Without(os.Environ()) {
		if !strings.HasPrefix(variable, "COMMONS_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd, cmd.Start()
}

// Stop stops the server if it runs, and returns once it has let go of its data.
func (s *Server) Stop(ctx context.Context) error {
	if s.PID == 0 {
		return nil
	}
	process, err := os.FindProcess(s.PID)
	if err == nil {
		err = terminate(process)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(s.pidFile() + ".lock")
	if _, err := lock.TryRLockContext(ctx, pause); err != nil {
		return fmt.Errorf("process %d has not stopped: %w", s.PID, err)
	}
	s.PID = 0
	return lock.Unlock()
}
